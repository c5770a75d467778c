package dev.faro.report;

import dev.faro.shim.FaroBuild;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The sum of many event logs. Its JSON is described in docs/report.md.
 *
 * @param totals over the applications with Faro, as are the builds, the days and the fallbacks
 * @param builds the one that last started an application comes first
 * @param applications those with and without Faro, by their shuffle bytes
 */
public record Fleet(
    int formatVersion,
    Totals totals,
    Candidates withoutFaro,
    List<BuildUse> builds,
    Map<String, ByteComparison> days,
    List<Reason> fallbacks,
    List<Application> applications,
    List<Skipped> skipped) {
  private static final int FORMAT_VERSION = 1;

  public record Totals(
      long applications,
      long shuffleBytes,
      long shuffleBytesWithoutFaro,
      long unestimatedBytes,
      long carried,
      long leftToSpark,
      long fallbacks,
      Report.Faults faults,
      long unreadEvents) {}

  /** The applications that ran without Faro, and the bytes of their SQL exchanges. */
  public record Candidates(long applications, long shuffleBytes, long sparkExchangeBytes) {}

  /**
   * The applications that one build ran.
   *
   * @param build null for those whose logs do not say
   * @param firstStarted an ISO 8601 instant, as is {@code lastStarted}
   */
  public record BuildUse(
      @Nullable FaroBuild build, long applications, String firstStarted, String lastStarted) {
    private static BuildUse of(List<Application> newestFirst) {
      Application newest = newestFirst.get(0);
      Application oldest = newestFirst.get(newestFirst.size() - 1);
      return new BuildUse(newest.build(), newestFirst.size(), oldest.started(), newest.started());
    }
  }

  public record Reason(String reason, String remedy, long count, long bytes) {
    static Reason of(Report.Fallback fallback) {
      return new Reason(fallback.reason(), fallback.remedy(), fallback.count(), fallback.bytes());
    }

    private Reason plus(Reason other) {
      return new Reason(reason, remedy, count + other.count, bytes + other.bytes);
    }
  }

  public record Skipped(String log, String why) {}

  public static Fleet of(Collection<Application> all, List<Skipped> skipped) {
    List<Application> with = all.stream().filter(Application::usesFaro).toList();
    List<Application> without = all.stream().filter(each -> !each.usesFaro()).toList();
    Map<String, ByteComparison> days = new TreeMap<>();
    Map<String, Reason> reasons = new TreeMap<>();
    for (Application application : with) {
      application.days().forEach((day, saving) -> days.merge(day, saving, ByteComparison::plus));
      application.fallbacks().forEach(each -> reasons.merge(each.reason(), each, Reason::plus));
    }
    return new Fleet(
        FORMAT_VERSION,
        new Totals(
            with.size(),
            sum(with, Report.Totals::shuffleBytes),
            sum(with, Report.Totals::shuffleBytesWithoutFaro),
            sum(with, Report.Totals::unestimatedBytes),
            sum(with, Report.Totals::carried),
            sum(with, Report.Totals::leftToSpark),
            sum(with, Report.Totals::fallbacks),
            with.stream()
                .map(each -> each.totals().faults())
                .reduce(Report.Faults.NONE, Report.Faults::plus),
            with.stream().mapToLong(Application::unreadEvents).sum()),
        new Candidates(
            without.size(),
            sum(without, Report.Totals::shuffleBytes),
            sum(without, Report.Totals::sparkExchangeBytes)),
        builds(with),
        days,
        reasons.values().stream()
            .sorted(Comparator.comparingLong(Reason::bytes).reversed())
            .toList(),
        all.stream()
            .sorted(Comparator.comparingLong(each -> -each.totals().shuffleBytes()))
            .toList(),
        skipped);
  }

  private static List<BuildUse> builds(List<Application> applications) {
    Map<Optional<FaroBuild>, List<Application>> byBuild =
        applications.stream()
            .sorted(
                Comparator.comparing((Application each) -> Instant.parse(each.started()))
                    .reversed())
            .collect(
                Collectors.groupingBy(
                    each -> Optional.ofNullable(each.build()),
                    LinkedHashMap::new,
                    Collectors.toList()));
    return byBuild.values().stream().map(BuildUse::of).toList();
  }

  private static long sum(List<Application> applications, ToLongFunction<Report.Totals> figure) {
    return applications.stream().map(Application::totals).mapToLong(figure).sum();
  }
}
