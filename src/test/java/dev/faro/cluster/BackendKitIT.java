package dev.faro.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.testing.Directories;
import dev.faro.testing.cluster.Jars;
import dev.faro.testing.cluster.SparkHome;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The example backend, built and tested as its author would: with Faro's two jars and no source.
 */
@Tag("slow")
class BackendKitIT {
  private static final Path EXAMPLE = Path.of("examples", "directory-backend").toAbsolutePath();
  private static final String TEST_LIBRARIES = "(junit|opentest4j|assertj|apiguardian|jspecify).*";

  @TempDir Path directory;

  @Test
  void theExamplePassesTheContract() throws IOException {
    String classPath =
        Stream.of(
                Stream.of(directory, Artifacts.faroJar(), Artifacts.testJar()),
                Artifacts.sparkJars().stream(),
                Jars.on(System.getProperty("java.class.path")).stream()
                    .filter(jar -> jar.getFileName().toString().matches(TEST_LIBRARIES)))
            .flatMap(jars -> jars)
            .map(Path::toString)
            .collect(Collectors.joining(File.pathSeparator));
    List<String> sources =
        Directories.filesBelow(EXAMPLE.resolve("example").toFile()).map(File::getPath).toList();
    run("javac", List.of("-proc:none", "-cp", classPath, "-d", "."), sources);

    String report =
        run(
            "java",
            SparkHome.LEAN_JVM,
            List.of(
                "@" + Artifacts.sparkJvmArguments(),
                "-cp",
                classPath + File.pathSeparator + EXAMPLE,
                "org.junit.platform.console.ConsoleLauncher",
                "execute",
                "--disable-ansi-colors",
                "--details-theme=ascii",
                "--select-class=example.DirectoryContractTest"));
    assertThat(report)
        .contains("isFoundByNameAndCarriesAQuery() [OK]", " 0 tests failed", " 0 tests aborted");
  }

  private String run(String tool, List<String> options, List<String> arguments) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", tool).toString());
    command.addAll(options);
    command.addAll(arguments);
    Process process =
        new ProcessBuilder(command).directory(directory.toFile()).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.onExit().join().exitValue()).as(output).isZero();
    return output;
  }
}
