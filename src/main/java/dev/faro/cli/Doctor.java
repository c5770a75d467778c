package dev.faro.cli;

import dev.faro.shim.FaroJar;
import dev.faro.spi.ShuffleBackend;
import java.time.Duration;
import java.util.Optional;
import org.apache.spark.SparkConf;
import org.apache.spark.package$;

/**
 * This command-line tool checks that Faro works with a job's settings and jars. Run it as {@code
 * spark-submit --class dev.faro.cli.Doctor faro.jar}, with that job's options. It exits with 1 if a
 * check fails, and with 2 for bad arguments.
 */
public final class Doctor {
  private static final Duration DEFAULT_WAIT = Duration.ofMinutes(3);
  private static final String USAGE =
      """
      Usage: spark-submit [YOUR JOB'S OPTIONS] --class dev.faro.cli.Doctor faro.jar [--wait SECONDS]

      Checks that Faro works with these settings, and prints one line for each check.
      --wait is how long each check on the executors may take (default %d).
      """
          .formatted(DEFAULT_WAIT.toSeconds());

  private Doctor() {}

  /** Spark calls this. */
  public static void main(String[] arguments) {
    Optional<Duration> wait = parseWait(arguments);
    if (wait.isEmpty()) {
      boolean asked = arguments.length == 1 && arguments[0].equals("--help");
      (asked ? System.out : System.err).print(USAGE);
      Exit.withStatus(asked ? 0 : 2);
      return;
    }
    Findings findings = new Findings(System.out::println);
    examine(new SparkConf(), wait.get(), findings);
    System.out.println(findings.verdict());
    Exit.withStatus(findings.hasFailure() ? 1 : 0);
  }

  /**
   * Continues after a failed check wherever it can, so that one run shows as many faults as
   * possible.
   */
  static void examine(SparkConf conf, Duration wait, Findings findings) {
    if (!findings.passes("versions", Doctor::versions)) {
      return;
    }
    findings.passes("driver JVM", JvmChecks::flags);
    Optional<ShuffleBackend> backend = new SettingChecks(conf, findings).run();
    if (backend.isPresent()) {
      boolean usable = new RiskChecks(conf, backend.get(), findings).run();
      new ClusterChecks(backend.get(), wait, findings).run(conf, usable);
    }
  }

  private static String versions() {
    FaroJar.requireMatch();
    return "%s, on Spark %s and Java %s"
        .formatted(FaroJar.describe(), package$.MODULE$.SPARK_VERSION(), Runtime.version());
  }

  private static Optional<Duration> parseWait(String[] arguments) {
    if (arguments.length == 0) {
      return Optional.of(DEFAULT_WAIT);
    }
    return arguments.length == 2
            && arguments[0].equals("--wait")
            && arguments[1].matches("[1-9]\\d{0,5}")
        ? Optional.of(Duration.ofSeconds(Long.parseLong(arguments[1])))
        : Optional.empty();
  }
}
