package dev.faro.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.faro.testing.Polling;
import dev.faro.testing.TestSpark;
import dev.faro.testing.ui.Browser;
import dev.faro.testing.ui.Showcase;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.spark.deploy.history.HistoryServer;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One application's event log, in real History Servers with Faro's jar and without it. */
@Tag("slow")
class HistoryServerIT {
  private static Path eventLogs;
  private static String application;
  private static JsonNode live;

  @BeforeAll
  static void run(@TempDir Path directory) throws Exception {
    eventLogs = directory;
    try (TestSpark spark = Showcase.run(eventLogs, Map.of())) {
      application = spark.context().applicationId();
      live =
          Browser.json(
              "http://127.0.0.1:" + spark.context().ui().get().boundPort() + "/faro/json/");
    }
  }

  @Test
  void theReplayEqualsTheLiveTabAndSurvivesARestart() throws Exception {
    BareSpark spark = BareSpark.install();
    Files.copy(Artifacts.faroJar(), spark.home().resolve("jars/faro.jar"));
    try (Server server = new Server(spark)) {
      String tab = server.application() + "/faro/";
      assertThat(Browser.json(tab + "json/")).isEqualTo(live);
      Showcase.assertShownBy(Browser.page(tab));
      String query = Browser.page(tab).selectFirst("#faro-exchanges a").absUrl("href");
      assertThat(Browser.page(query).text()).contains("FaroExchange");
      assertThat(server.log()).contains("to re-build UI");
      if (Browser.hasChromium()) {
        Showcase.assertShownBy(Browser.render(tab, "history"));
      }
    }
    try (Server server = new Server(spark)) {
      assertThat(Browser.json(server.application() + "/faro/json/")).isEqualTo(live);
      assertThat(server.log()).as("read from its disk cache").doesNotContain("to re-build UI");
    }
  }

  @Test
  void aServerWithoutFaroOpensTheLog() throws Exception {
    try (Server server = new Server(BareSpark.install())) {
      assertThat(Browser.page(server.application() + "/SQL/").text())
          .contains("Clicks by user", "Audit");
      assertThat(Browser.page(server.application() + "/jobs/").select(".navbar").text())
          .contains("Stages")
          .doesNotContain("Faro");
    }
  }

  private static final class Server implements AutoCloseable {
    private static final Pattern STARTED = Pattern.compile("started at http://\\S+:(\\d+)");

    private final Path log;
    private final Process process;

    Server(BareSpark spark) throws IOException {
      log = spark.home().resolve("history.log");
      Path logging = spark.home().resolve("conf/log4j2.properties");
      Files.writeString(logging, Files.readString(logging).replace("= warn", "= info"));
      Files.write(
          spark.home().resolve("history.conf"),
          List.of(
              "spark.history.ui.port 0",
              "spark.history.fs.logDirectory " + eventLogs.toUri(),
              "spark.history.store.path "
                  + Files.createDirectories(spark.home().resolve("cache"))));
      process =
          spark
              .command(HistoryServer.class, List.of("--properties-file", "history.conf"))
              .redirectErrorStream(true)
              .redirectOutput(log.toFile())
              .start();
    }

    /** The application's address, once the server lists it. */
    String application() {
      Polling.await("the server; see " + log, Driver.PATIENCE, () -> STARTED.matcher(log()).find());
      String root =
          "http://127.0.0.1:" + STARTED.matcher(log()).results().findFirst().orElseThrow().group(1);
      Polling.await("its listing", Driver.PATIENCE, () -> lists(root));
      return root + "/history/" + application;
    }

    String log() {
      try {
        return Files.readString(log);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public void close() throws InterruptedException {
      process.destroy();
      process.waitFor();
    }

    private static boolean lists(String root) {
      try {
        return Browser.text(root + "/api/v1/applications").contains(application);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
