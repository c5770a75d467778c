package dev.faro.tools;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.net.httpserver.HttpServer;
import dev.faro.testing.Commands;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.codec.digest.DigestUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code dev/celeborn install} against a mirror on loopback, with a stand-in for a release. */
class CelebornInstallTest {
  private static final String NAME = "apache-celeborn-0.5.4-bin";

  @TempDir Path files;
  @TempDir Path installs;
  private HttpServer mirror;
  private Path release;
  private String checksum;

  @BeforeEach
  void publish() throws Exception {
    assumeTrue(
        Commands.run(new ProcessBuilder("bash", "-c", "command -v curl tar")).out().lines().count()
            == 2,
        "needs curl and tar");
    Files.writeString(
        Files.createDirectories(files.resolve(NAME + "/master-jars")).resolve("a.jar"), "a");
    release = Files.createDirectory(files.resolve("celeborn-0.5.4")).resolve(NAME + ".tgz");
    Commands.run(
        new ProcessBuilder("tar", "-czf", release.toString(), "-C", files.toString(), NAME));
    checksum = DigestUtils.sha512Hex(Files.readAllBytes(release));
    Files.writeString(Path.of(release + ".sha512"), checksum + "  " + NAME + ".tgz\n");

    mirror = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    mirror.createContext(
        "/",
        request -> {
          Path file = Path.of(files + request.getRequestURI().getPath());
          try (request) {
            request.sendResponseHeaders(Files.exists(file) ? 200 : 404, 0);
            if (Files.exists(file)) {
              Files.copy(file, request.getResponseBody());
            }
          }
        });
    mirror.start();
  }

  @AfterEach
  void stop() {
    if (mirror != null) {
      mirror.stop(0);
    }
  }

  @Test
  void unpacksOnceAndPrintsWhere() throws Exception {
    Commands.Result result = install();

    assertThat(result.status()).as(result.errors()).isZero();
    assertThat(Path.of(result.out().strip(), "master-jars/a.jar")).hasContent("a");
    assertThat(installs.toFile().list()).containsExactly("my celeborn");
    assertThat(install().errors()).contains("exists; use it as CELEBORN_HOME");
  }

  @Test
  void aDamagedReleaseLeavesNothing() throws Exception {
    Files.writeString(release, "damaged");
    assertRefused(install(), "does not match its checksum");
  }

  @Test
  void aGivenChecksumOverridesTheMirrors() throws Exception {
    assertRefused(install("--sha512", "0".repeat(128)), "does not match its checksum");
    Files.delete(Path.of(release + ".sha512"));
    assertThat(install("--sha512", checksum).status()).isZero();
  }

  @Test
  void aMissingOrMalformedVersionNamesTheRemedy() throws Exception {
    assertRefused(install("--version", "9.9.9"), "check --version and --mirror");
    assertRefused(install("--version", "../x"), "give one such as 0.5.4");
  }

  private void assertRefused(Commands.Result result, String message) {
    assertThat(result.status()).isOne();
    assertThat(result.errors()).contains(message).doesNotContain("sesame");
    assertThat(installs).isEmptyDirectory();
  }

  private Commands.Result install(String... options) throws Exception {
    List<String> command = new ArrayList<>(List.of("dev/celeborn", "install"));
    command.addAll(
        List.of("--mirror", "http://me:sesame@127.0.0.1:" + mirror.getAddress().getPort()));
    command.addAll(List.of("--to", installs.resolve("my celeborn").toString()));
    command.addAll(List.of(options));
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().put("no_proxy", "127.0.0.1");
    return Commands.run(builder);
  }
}
