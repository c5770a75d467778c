package dev.faro.delivery;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.frame.Forgery;
import dev.faro.frame.FrameHeader;
import dev.faro.frame.Frames;
import dev.faro.testing.Directories;
import dev.faro.testing.Shuffles;
import dev.faro.testing.TestSpark;
import dev.faro.testing.UniffleCluster;
import dev.faro.testing.celeborn.CelebornCluster;
import dev.faro.testing.faults.FaultSuite;
import dev.faro.testing.faults.Fields;
import dev.faro.testing.faults.HookedBackend;
import dev.faro.testing.faults.Hooks;
import dev.faro.testing.faults.LocalFiles;
import dev.faro.testing.faults.Point;
import dev.faro.testing.faults.Query;
import dev.faro.testing.faults.Runtimes;
import java.io.File;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.crypto.SecretKey;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An application under I/O encryption. {@code RemoteOnlyIT} has one that encrypts its network. */
class SealedShuffleTest extends FaultSuite {
  private static final int ROWS = 500;

  /** The text of the row with id 0. */
  private static final String TEXT = Query.textOf("0");

  private final Path eventLogs = Directories.createTemporary("events");

  @Override
  protected TestSpark start() {
    return TestSpark.start(
        CelebornCluster.shared().sparkSettings(),
        UniffleCluster.isInstalled() ? UniffleCluster.shared().sparkSettings() : Map.of(),
        Map.of(
            "spark.io.encryption.enabled",
            "true",
            "spark.faro.compression.codec",
            "none",
            "spark.faro.backend",
            "local",
            "spark.faro.fallback",
            "backend",
            "spark.eventLog.enabled",
            "true",
            "spark.eventLog.compress",
            "false",
            "spark.eventLog.dir",
            eventLogs.toUri().toString()));
  }

  @Override
  protected void stopCluster() {
    Directories.deleteTree(eventLogs);
  }

  @ParameterizedTest
  @ValueSource(strings = {"local", "flight"})
  void noFileShowsARow(String backend) {
    Query query = Query.shuffle(session(backend), ROWS, 2, 3);
    query.assertExact(backend, ROWS);

    assertThat(query.plan().text()).contains("backend=" + backend + ", sealed");
    assertThat(textOf(LocalFiles.of(spark, query.shuffleId()).stream()))
        .hasSizeGreaterThan(64 * ROWS)
        .doesNotContain(TEXT);
  }

  @Test
  void noFrameOfEitherKindShowsARowToAService() {
    @SuppressWarnings("JdkObsolete") // Tasks append at once.
    StringBuffer sent = new StringBuffer();
    Hooks.at(Point.WRITING, call -> sent.append(ISO_8859_1.decode(call.frame().duplicate())));
    SparkSession session = session(HookedBackend.CELEBORN);
    SparkSession.setActiveSession(session);
    Query query = Query.shuffle(session, ROWS, 2, 3);

    JavaRDD<String> texts = query.data().javaRDD().map(row -> row.getString(1)).distinct();

    assertThat(texts.collect()).hasSize(ROWS).contains(TEXT);
    query.assertCarriedBy(HookedBackend.CELEBORN);
    assertThat(Shuffles.opaqueBackends(texts.rdd())).containsExactly(HookedBackend.CELEBORN);
    assertThat(sent.toString()).hasSizeGreaterThan(2 * 64 * ROWS).doesNotContain(TEXT);
  }

  @UniffleCluster.Needed
  @Test
  void uniffleCarriesSealedFrames() {
    Query query = Query.shuffle(session("uniffle"), ROWS, 2, 3);
    query.assertExact("uniffle", ROWS);
    assertThat(query.plan().text()).contains("backend=uniffle, sealed");
  }

  @ParameterizedTest
  @ValueSource(strings = {HookedBackend.LOCAL, HookedBackend.CELEBORN})
  void aChangedFrameIsAFetchFailure(String backend) {
    assertRecovers(
        backend, "does not match its seal", call -> Forgery.flipBitFromEnd(call.frame(), 4000));
  }

  @Test
  void aReplayedFrameIsAFetchFailure() {
    assertRecovers(
        HookedBackend.CELEBORN,
        "came twice",
        call -> call.sink().write(call.partition(), call.frame().duplicate()));
  }

  @Test
  void aFrameOfAnotherPartitionIsAFetchFailure() {
    assertRecovers(
        HookedBackend.CELEBORN,
        "does not match its seal",
        call -> {
          int other = 1 - call.partition();
          byte[] swapped =
              Forgery.relabel(
                  Frames.bytes(call.frame()),
                  own ->
                      new FrameHeader(own.mapIndex(), own.attemptId(), other, 0, true, own.rows()));
          call.sink().write(other, ByteBuffer.wrap(swapped));
        });
  }

  @Test
  void theKeyIsInNoSettingPlanOrEvent() {
    Query query = Query.shuffle(session("flight"), ROWS, 1, 2);
    query.assertExact("flight", ROWS);
    assertThat(log.failures()).isEmpty();
    String visible =
        spark.context().conf().toDebugString()
            + query.plan().text()
            + textOf(Directories.filesBelow(eventLogs.toFile()));

    SecretKey derived =
        (SecretKey) Fields.read(Runtimes.executor().sealKey(query.shuffleId()), "aes");
    assertThat(visible).contains("\"sealed\":true");
    for (byte[] key :
        List.of(
            derived.getEncoded(), SparkEnv.get().securityManager().getIOEncryptionKey().get())) {
      assertThat(visible)
          .doesNotContain(
              HexFormat.of().formatHex(key),
              Base64.getEncoder().encodeToString(key),
              Arrays.toString(key),
              new String(key, ISO_8859_1));
    }
  }

  private void assertRecovers(String backend, String reason, Hooks.Hook tampering) {
    Hooks.at(
        Point.WRITING,
        call -> {
          if (call.is(0, 0)) {
            tampering.run(call);
          }
        });
    Query query = Query.shuffle(session(backend), ROWS, 2, 2);

    query.assertExact(backend, ROWS);

    assertThat(log.fetchFailures()).isNotEmpty().allMatch(why -> why.contains(reason));
    assertThat(log.runsOf(query.shuffleId())).isEqualTo(2);
  }

  private static String textOf(Stream<File> files) {
    return files
        .map(file -> org.assertj.core.util.Files.contentOf(file, ISO_8859_1))
        .collect(Collectors.joining());
  }
}
