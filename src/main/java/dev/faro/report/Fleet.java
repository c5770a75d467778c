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
 * The report over many applications' event logs, which shows what Faro saved and where it could
 * save more. Its JSON is described in docs/report.md.
 *
 * @param totals the totals of the applications that used Faro; the builds, the days and the
 *     fallbacks also cover only those
 * @param builds the Faro builds in use, with the one that most recently started an application
 *     first
 * @param applications all applications, with and without Faro, those with the most shuffle bytes
 *     first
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

  /** The sums of {@link Report.Totals} over the applications that used Faro. */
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
   * The applications that ran with one Faro build.
   *
   * @param build the build, or null for the applications whose logs do not say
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

  /** The number and the bytes of the shuffles that fell back for one reason. */
  public record Reason(String reason, String remedy, long count, long bytes) {
    static Reason of(Report.Fallback fallback) {
      return new Reason(fallback.reason(), fallback.remedy(), fallback.count(), fallback.bytes());
    }

    private Reason plus(Reason other) {
      return new Reason(reason, remedy, count + other.count, bytes + other.bytes);
    }
  }

  /** An event log that could not be read, and why. */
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
