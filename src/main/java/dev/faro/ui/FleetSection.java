package dev.faro.ui;

import dev.faro.report.Application;
import dev.faro.report.Fleet;
import dev.faro.report.Report;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * One table of the report over many applications' event logs, as plain text cells that both the
 * terminal and the HTML page show.
 *
 * @param numbers how many of its columns are right-aligned values, which come before the label
 */
record FleetSection(String title, int numbers, List<String> header, List<List<String>> rows) {
  /** Returns the report's tables, leaving out the empty ones. */
  static List<FleetSection> of(Fleet fleet) {
    List<Application> with = fleet.applications().stream().filter(Application::usesFaro).toList();
    List<Application> without =
        fleet.applications().stream().filter(each -> !each.usesFaro()).toList();
    return Stream.of(
            days(fleet),
            applications(with),
            builds(fleet),
            fallbacks(fleet),
            recoveries(with),
            candidates(without),
            skipped(fleet))
        .filter(section -> !section.rows.isEmpty())
        .toList();
  }

  /** Returns the sentences that summarize all applications, starting with the saving. */
  static List<String> summary(Fleet fleet) {
    Fleet.Totals totals = fleet.totals();
    Fleet.Candidates others = fleet.withoutFaro();
    List<String> lines = new ArrayList<>();
    if (totals.applications() > 0) {
      lines.add(
          "%s with Faro shuffled %s. Spark's sort shuffle would have stored an estimated %s."
              .formatted(
                  NumberFormats.count(totals.applications(), "application"),
                  NumberFormats.bytes(totals.shuffleBytes()),
                  NumberFormats.bytes(totals.shuffleBytesWithoutFaro())));
    }
    if (totals.unestimatedBytes() > 0) {
      lines.add(SavingsCard.caveat(totals.unestimatedBytes()));
    }
    if (others.applications() > 0) {
      lines.add(
          "%s without Faro shuffled %s, of which Faro could carry %s as columns (%s)."
              .formatted(
                  NumberFormats.count(others.applications(), "application"),
                  NumberFormats.bytes(others.shuffleBytes()),
                  NumberFormats.bytes(others.sparkExchangeBytes()),
                  NumberFormats.percent(
                      (double) others.sparkExchangeBytes(), (double) others.shuffleBytes())));
    }
    if (totals.unreadEvents() > 0) {
      lines.add(
          "This leaves out %s that a later Faro wrote. Run that Faro's report."
              .formatted(NumberFormats.count(totals.unreadEvents(), "event")));
    }
    if (!fleet.skipped().isEmpty()) {
      lines.add(
          "%s could not be read; see the last table."
              .formatted(NumberFormats.count(fleet.skipped().size(), "log")));
    }
    return lines;
  }

  private static FleetSection days(Fleet fleet) {
    return new FleetSection(
        "By day (UTC)",
        3,
        List.of("Shuffled", "Without Faro", "Saving", "Day"),
        fleet.days().entrySet().stream()
            .map(
                day ->
                    List.of(
                        NumberFormats.bytes(day.getValue().shuffleBytes()),
                        NumberFormats.bytes(day.getValue().shuffleBytesWithoutFaro()),
                        NumberFormats.saving(
                            day.getValue().shuffleBytes(),
                            day.getValue().shuffleBytesWithoutFaro()),
                        day.getKey()))
            .toList());
  }

  private static FleetSection applications(List<Application> applications) {
    return new FleetSection(
        "By application",
        4,
        List.of("Shuffled", "Without Faro", "Saving", "Build", "Application"),
        applications.stream().map(FleetSection::application).toList());
  }

  private static List<String> application(Application application) {
    Report.Totals totals = application.totals();
    boolean estimated = totals.unestimatedBytes() == 0;
    return List.of(
        NumberFormats.bytes(totals.shuffleBytes()),
        estimated ? NumberFormats.bytes(totals.shuffleBytesWithoutFaro()) : "no estimate",
        estimated
            ? NumberFormats.saving(totals.shuffleBytes(), totals.shuffleBytesWithoutFaro())
            : "",
        BuildText.brief(application.build()),
        label(application));
  }

  private static FleetSection builds(Fleet fleet) {
    return new FleetSection(
        "By build",
        3,
        List.of("Applications", "First start (UTC)", "Last start (UTC)", "Build"),
        fleet.builds().stream()
            .map(
                each ->
                    List.of(
                        NumberFormats.count(each.applications()),
                        dayOf(each.firstStarted()),
                        dayOf(each.lastStarted()),
                        BuildText.full(each.build())))
            .toList());
  }

  private static String dayOf(String instant) {
    return LocalDate.ofInstant(Instant.parse(instant), ZoneOffset.UTC).toString();
  }

  private static FleetSection fallbacks(Fleet fleet) {
    return new FleetSection(
        "What stayed with Spark, or fell back",
        2,
        List.of("Bytes", "Shuffles", "Reason, and what to do"),
        fleet.fallbacks().stream()
            .map(
                each ->
                    List.of(
                        NumberFormats.bytes(each.bytes()),
                        NumberFormats.count(each.count()),
                        each.reason() + ". " + each.remedy()))
            .toList());
  }

  private static FleetSection recoveries(List<Application> applications) {
    return new FleetSection(
        "Recoveries",
        3,
        List.of("Stage reruns", "Fetch failures", "Failed map tasks", "Application"),
        applications.stream()
            .filter(each -> !each.totals().faults().equals(Report.Faults.NONE))
            .sorted(Comparator.comparingLong(each -> -each.totals().faults().stageReruns()))
            .map(
                each -> {
                  Report.Faults faults = each.totals().faults();
                  return List.of(
                      NumberFormats.count(faults.stageReruns()),
                      NumberFormats.count(faults.fetchFailures()),
                      NumberFormats.count(faults.failedMapTasks()),
                      label(each));
                })
            .toList());
  }

  private static FleetSection candidates(List<Application> applications) {
    return new FleetSection(
        "Without Faro",
        3,
        List.of("Shuffled", "Faro could carry", "Share", "Application"),
        applications.stream()
            .map(
                each -> {
                  Report.Totals totals = each.totals();
                  return List.of(
                      NumberFormats.bytes(totals.shuffleBytes()),
                      NumberFormats.bytes(totals.sparkExchangeBytes()),
                      NumberFormats.percent(
                          (double) totals.sparkExchangeBytes(), (double) totals.shuffleBytes()),
                      label(each));
                })
            .toList());
  }

  private static FleetSection skipped(Fleet fleet) {
    return new FleetSection(
        "Skipped",
        0,
        List.of("Log, and why"),
        fleet.skipped().stream().map(each -> List.of(each.log() + ": " + each.why())).toList());
  }

  private static String label(Application application) {
    return "%s (%s%s)"
        .formatted(
            application.name(), application.id(), application.inProgress() ? ", in progress" : "");
  }
}
