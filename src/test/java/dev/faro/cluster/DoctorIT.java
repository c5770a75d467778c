package dev.faro.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.faro.cli.Doctor;
import dev.faro.shim.FaroBuild;
import dev.faro.shim.FaroJar;
import dev.faro.shim.SparkLine;
import dev.faro.testing.Commands;
import dev.faro.testing.cluster.SparkHome;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.apache.spark.deploy.SparkSubmit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The doctor as it is submitted, to a Spark that has nothing but its own jars. */
@Tag("slow")
class DoctorIT {
  private static final String ON = "spark.shuffle.manager=dev.faro.FaroShuffleManager";
  private static final String CLUSTER = "local-cluster[1,1,1024]";
  private static final String LEAN =
      "spark.executor.extraJavaOptions=" + String.join(" ", SparkHome.LEAN_JVM);

  @Test
  void passesOnSeparateExecutors() throws Exception {
    Commands.Result result = submit(Artifacts.faroJar(), CLUSTER, ON, LEAN);

    assertThat(result.status()).as(result.toString()).isZero();
    assertThat(result.out())
        .containsPattern("ok +versions +Faro \\d")
        .containsPattern("ok +executors +The 1 that answered")
        .containsPattern("ok +round trip +20000 rows went through the local backend")
        .endsWith("Faro works.\n");
  }

  @Test
  void failsIfExecutorsLoadAJarOfAnotherCommit(@TempDir Path folder) throws Exception {
    FaroBuild other = new FaroBuild(FaroBuild.current().version(), "0123456789".repeat(4));
    Path stale = Files.copy(Artifacts.faroJar(), folder.resolve("stale.jar"));
    try (FileSystem entries = FileSystems.newFileSystem(stale)) {
      Files.write(
          entries.getPath("dev/faro/shim/build.properties"),
          List.of("version=" + other.version(), "commit=" + other.commit()));
    }

    assertRefusesExecutorsWith(stale, other.describe());
  }

  /** That release's classes hide the doctor's own, and know none of its lambdas. */
  @Test
  void failsIfExecutorsLoadAReleaseThatNamesNoCommit(@TempDir Path folder) throws Exception {
    assumeTrue(!SparkLine.executorsCanLoadManager(), "the stand-in release has no shuffle manager");
    Path jar =
        Files.writeString(
            folder.resolve("FaroJar.java"),
            """
            package dev.faro.shim;
            public final class FaroJar {
              public static String describe() { return "Faro 0.1.0 for Spark 3.5"; }
            }
            """);
    Path checks =
        Files.writeString(
            folder.resolve("Checks.java"),
            "package dev.faro.cli; class ClusterChecks {} class JvmChecks {} class Findings {}");
    String[] arguments = {"-proc:none", "-d", folder.toString(), jar.toString(), checks.toString()};
    assertThat(ToolProvider.findFirst("javac").orElseThrow().run(System.out, System.err, arguments))
        .isZero();

    assertRefusesExecutorsWith(folder, "Faro 0.1.0 for Spark 3.5");
  }

  @Test
  void namesTheClientJarThatIsMissing() throws Exception {
    Commands.Result result =
        submit(Artifacts.faroJar(), "local", ON, "spark.celeborn.master.endpoints=127.0.0.1:1");

    assertThat(result.status()).isOne();
    assertThat(result.out()).containsPattern("FAIL +backend .* Add celeborn-client-spark-.*--jars");
  }

  @Test
  @Tag("deployment")
  void namesTheJarForThisSpark() throws Exception {
    String own = Artifacts.faroJar().getFileName().toString();
    Optional<Path> other =
        Stream.of("3.5", "4.1", "4.3")
            .filter(line -> !line.equals(SparkLine.NAME))
            .map(line -> Artifacts.faroJar().resolveSibling(own.replace(SparkLine.NAME, line)))
            .filter(Files::exists)
            .findFirst();
    assumeTrue(other.isPresent(), "needs the jar of another Spark line in target");

    Commands.Result result = submit(other.get(), "local", ON);

    assertThat(result.status()).isOne();
    assertThat(result.out()).containsPattern("FAIL +versions .*; use " + own);
  }

  private static void assertRefusesExecutorsWith(Path classes, String described) throws Exception {
    Commands.Result result =
        submit(Artifacts.faroJar(), CLUSTER, ON, LEAN, "spark.executor.extraClassPath=" + classes);

    assertThat(result.status()).as(result.toString()).isOne();
    assertThat(result.out())
        .containsPattern("FAIL +executors")
        .contains("It loads " + described, "and the driver " + FaroJar.describe());
  }

  private static Commands.Result submit(Path jar, String master, String... settings)
      throws Exception {
    List<String> arguments = new ArrayList<>(List.of("--master", master));
    Stream.of(settings).forEach(setting -> arguments.addAll(List.of("--conf", setting)));
    arguments.addAll(List.of("--class", Doctor.class.getName(), jar.toString()));
    return Commands.run(BareSpark.install().command(SparkSubmit.class, arguments));
  }
}
