package dev.faro.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.faro.report.Application;
import dev.faro.report.EventLog;
import dev.faro.report.Fleet;
import dev.faro.ui.FleetPage;
import dev.faro.ui.FleetText;
import dev.faro.util.Text;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.logging.log4j.Level;
import org.apache.spark.SparkConf;
import org.apache.spark.deploy.SparkHadoopUtil;
import org.apache.spark.util.Utils;
import org.apache.spark.util.Utils$;

/**
 * This command-line tool summarizes the shuffles in Spark event logs. Run it as {@code spark-submit
 * --class dev.faro.cli.Report faro.jar LOGS}. It exits with 1 if it could read no log, and with 2
 * for bad arguments.
 */
public final class Report {
  private static final long PROGRESS_NANOS = TimeUnit.SECONDS.toNanos(2);

  private final SparkConf conf = new SparkConf();
  private final PrintStream progress;
  private final Map<String, Application> applications = new LinkedHashMap<>();
  private final List<Fleet.Skipped> skipped = new ArrayList<>();

  private Report(PrintStream progress) {
    this.progress = progress;
  }

  /** Spark calls this. */
  public static void main(String[] arguments) {
    // Logging is turned off because Spark would log a damaged line, which may hold secrets. It is
    // initialized first, because that resets the level.
    Utils$.MODULE$.initializeLogIfNecessary(false);
    Utils.setLogLevel(Level.OFF);
    Exit.withStatus(
        run(
            new PrintStream(System.out, true, UTF_8),
            new PrintStream(System.err, true, UTF_8),
            arguments));
  }

  static int run(PrintStream out, PrintStream errors, String... arguments) {
    if (List.of(arguments).contains("--help")) {
      out.print(ReportOptions.USAGE);
      return 0;
    }
    try {
      ReportOptions options = ReportOptions.parse(arguments);
      Fleet fleet = new Report(errors).read(options.places());
      if (fleet.applications().isEmpty()) {
        errors.println(
            "No event log could be read there. Applications write them to spark.eventLog.dir if spark.eventLog.enabled is true.");
        return 1;
      }
      String text = render(fleet, options.format());
      if (options.out().isPresent()) {
        Files.write(options.out().get(), text.getBytes(UTF_8));
        errors.println(printable("Wrote " + options.out().get()));
      } else {
        out.print(text);
      }
      return 0;
    } catch (IOException | RuntimeException e) {
      errors.println(printable(Findings.firstLine(e)));
      errors.print(ReportOptions.USAGE);
      return 2;
    }
  }

  private Fleet read(List<String> places) throws IOException {
    Configuration hadoop = SparkHadoopUtil.get().newConfiguration(conf);
    List<EventLog> logs = new ArrayList<>();
    for (String place : places) {
      Path path = new Path(place);
      FileSystem store = path.getFileSystem(hadoop);
      logs.addAll(EventLog.find(store, store.getFileStatus(path)));
    }
    long shown = System.nanoTime() - PROGRESS_NANOS;
    for (int i = 0; i < logs.size(); i++) {
      if (System.nanoTime() - shown >= PROGRESS_NANOS) {
        progress.printf("Reading log %d of %d%n", i + 1, logs.size());
        shown = System.nanoTime();
      }
      add(logs.get(i));
    }
    return Fleet.of(applications.values(), skipped);
  }

  private void add(EventLog log) {
    try {
      Application read = log.read(conf);
      // A copied folder may hold a log twice, or both before and after its application ended.
      applications.merge(
          read.id() + read.started(), read, (first, second) -> first.inProgress() ? second : first);
    } catch (IOException | RuntimeException e) {
      skip(log, Findings.firstLine(e));
    } catch (OutOfMemoryError e) {
      skip(log, "one of its events does not fit the heap; raise --driver-memory");
    }
  }

  private void skip(EventLog log, String why) {
    Fleet.Skipped entry =
        new Fleet.Skipped(printable(log.root().getPath().toString()), printable(why));
    skipped.add(entry);
    progress.printf("Skipped %s: %s%n", entry.log(), entry.why());
  }

  private static String render(Fleet fleet, ReportOptions.Format format) throws IOException {
    return switch (format) {
      case TABLE -> FleetText.of(fleet);
      case HTML -> FleetPage.of(fleet);
      case JSON ->
          new ObjectMapper().writerWithDefaultPrettyPrinter().writeValueAsString(fleet) + "\n";
    };
  }

  /**
   * Removes secrets from a message: a URI may have a password before its host, or a signature in
   * its query.
   */
  private static String printable(String text) {
    return Text.sanitize(
        text.replaceAll("://[^\\s@/]*:[^\\s@]*@", "://").replaceAll("(://[^\\s?]*)\\?\\S*", "$1"));
  }
}
