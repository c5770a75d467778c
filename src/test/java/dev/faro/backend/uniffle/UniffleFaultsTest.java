package dev.faro.backend.uniffle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.spi.FrameSink;
import dev.faro.spi.Generation;
import dev.faro.spi.MapAttempt;
import dev.faro.testing.TestSpark;
import dev.faro.testing.UniffleCluster;
import dev.faro.testing.cluster.ScriptedCluster;
import dev.faro.testing.faults.HandMadeTask;
import dev.faro.testing.faults.Query;
import dev.faro.testing.faults.Recovery;
import dev.faro.testing.faults.SchedulerLog;
import dev.faro.testing.faults.Wait;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.apache.spark.SparkConf;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.FilterFunction;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@UniffleCluster.Needed
@Timeout(180)
class UniffleFaultsTest {
  private static final String UNIFFLE = "uniffle";
  private static final int ROWS = 4000;
  private static final AtomicReference<Runnable> IN_LAST_MAP = new AtomicReference<>();
  private static UniffleCluster cluster;

  @BeforeAll
  static void start() {
    cluster = UniffleCluster.flushingAtOnce(3);
  }

  @AfterAll
  static void stop() {
    cluster.close();
  }

  @Test
  void aDamagedFileCostsOneRerun() throws IOException {
    try (TestSpark spark = TestSpark.start(cluster.sparkSettings());
        SchedulerLog log = new SchedulerLog(spark.context())) {
      Query query = Query.shuffle(Query.session(spark, UNIFFLE), ROWS, 1, 3);
      query.assertExact(UNIFFLE, ROWS);
      int generation = query.generation();
      Wait.until("every partition's file", () -> files(spark, generation).size() == 3);
      // Reading gives the servers time to drop their copies in memory.
      query.assertExact(UNIFFLE, ROWS);
      File victim = files(spark, generation).get(0);
      Files.write(victim.toPath(), new byte[(int) victim.length()]);

      query.assertExact(UNIFFLE, ROWS);
      Recovery.assertOneRerun(query, log, generation);
      Wait.until("the old generation to go", () -> files(spark, generation).isEmpty());
    }
  }

  @Test
  void aServerThatDiesAfterTheMapsCostsOneRerun() {
    try (TestSpark spark = TestSpark.start(cluster.sparkSettings());
        SchedulerLog log = new SchedulerLog(spark.context())) {
      Query query = Query.shuffle(Query.session(spark, UNIFFLE), ROWS, 3, 6);
      query.assertExact(UNIFFLE, ROWS);
      int generation = query.generation();
      withoutOneServer(spark, () -> query.assertExact(UNIFFLE, ROWS));
      Recovery.assertOneRerun(query, log, generation);
    }
  }

  @Test
  void aServerThatDiesDuringTheMapsCostsOneRerun() {
    try (TestSpark spark =
            TestSpark.start(cluster.sparkSettings(), Map.of("spark.master", "local[1]"));
        SchedulerLog log = new SchedulerLog(spark.context())) {
      Query query =
          new Query(
              Query.session(spark, UNIFFLE)
                  .range(0, ROWS, 1, 3)
                  .filter((FilterFunction<Long>) UniffleFaultsTest::strikeOnce)
                  .selectExpr("id", Query.TEXT + " AS text")
                  .repartition(6, functions.col("id")));
      AtomicInteger victim = new AtomicInteger();
      IN_LAST_MAP.set(() -> victim.set(killAServerWithData(spark)));
      try {
        query.assertExact(UNIFFLE, ROWS);
      } finally {
        cluster.servers().restart(victim.get());
      }
      assertThat(log.fetchFailures()).singleElement().asString().contains("cannot write shuffle");
      Recovery.assertOneRerun(query, log, 0);
    }
  }

  @Test
  void withReplicasADeadServerCostsNothing() {
    Map<String, String> replicas =
        Map.of(
            "spark.rss.data.replica", "3",
            "spark.rss.data.replica.write", "2",
            "spark.rss.data.replica.read", "2");
    try (TestSpark spark = TestSpark.start(cluster.sparkSettings(), replicas);
        SchedulerLog log = new SchedulerLog(spark.context())) {
      Query query = Query.shuffle(Query.session(spark, UNIFFLE), ROWS, 3, 6);
      query.assertExact(UNIFFLE, ROWS);
      withoutOneServer(spark, () -> query.assertExact(UNIFFLE, ROWS));
      assertThat(log.failures()).isEmpty();
      assertThat(log.runsOf(query.shuffleId())).isOne();
    }
  }

  @Test
  void aSilentCoordinatorIsNoOutageWhileAnotherAnswers() throws IOException {
    try (ServerSocket silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
        TestSpark spark =
            TestSpark.start(
                cluster.sparkSettings(),
                Map.of(
                    UniffleBackend.COORDINATORS,
                    "127.0.0.1:" + silent.getLocalPort() + "," + cluster.servers().endpoint(),
                    "spark.rss.access.timeout.ms",
                    "3000",
                    "spark.faro.backend.probeTimeout",
                    "100ms"))) {
      Query.shuffle(Query.session(spark, UNIFFLE), ROWS, 2, 3).assertExact(UNIFFLE, ROWS);
    }
  }

  @Test
  void theEndOfAnApplicationRemovesItsDataAndThreads() {
    String prefix;
    try (TestSpark spark = TestSpark.start(cluster.sparkSettings())) {
      prefix = spark.serviceAppPrefix();
      Query.shuffle(Query.session(spark, UNIFFLE), ROWS, 1, 3).assertExact(UNIFFLE, ROWS);
      Wait.until("every partition's file", () -> files(spark, 0).size() == 3);
    }
    Wait.until("the data to go", () -> cluster.dataFiles(prefix, 0).isEmpty());
    Wait.until(
        "the threads to end",
        () ->
            Thread.getAllStackTraces().keySet().stream()
                .noneMatch(
                    thread -> thread.getName().matches("faro-uniffle.*|client-(heart|data).*")));
  }

  @Test
  void heartbeatsKeepAnIdleApplicationsData() throws IOException {
    String[] expiry = {
      "rss.server.app.expired.withoutHeartbeat=4000",
      "rss.server.single.buffer.flush.enabled=true",
      "rss.server.single.buffer.flush.threshold=1"
    };
    try (UniffleCluster hasty =
            new UniffleCluster(new ScriptedCluster(UNIFFLE, "server", 1, expiry));
        TestSpark spark =
            TestSpark.start(hasty.sparkSettings(), Map.of("spark.rss.heartbeat.interval", "500"));
        SchedulerLog log = new SchedulerLog(spark.context())) {
      Query query = Query.shuffle(Query.session(spark, UNIFFLE), ROWS, 1, 1);
      query.assertExact(UNIFFLE, ROWS);
      // An application that starts later and sends none shows when this one would have expired.
      awaitExpiryOfASilentApplication(spark, hasty);
      query.assertExact(UNIFFLE, ROWS);
      assertThat(log.failures()).isEmpty();
    }
  }

  private static void awaitExpiryOfASilentApplication(TestSpark spark, UniffleCluster in)
      throws IOException {
    SparkConf conf =
        spark
            .context()
            .getConf()
            .set("spark.app.id", "silent")
            .set("spark.rss.heartbeat.interval", "3600000");
    try (UniffleDriver driver = new UniffleDriver(conf);
        UniffleExecutor executor = new UniffleExecutor(conf);
        FrameSink sink =
            executor.openSink(
                new Generation(0, 0, 1, 1, driver.register(0, 1, 1)),
                new MapAttempt(0, 0),
                1 << 20,
                HandMadeTask.context())) {
      sink.write(0, ByteBuffer.allocate(100));
      sink.drain();
      Wait.until("its file", () -> !in.dataFiles("faro-silent", 0).isEmpty());
      Wait.until("it to expire", () -> in.dataFiles("faro-silent", 0).isEmpty());
    }
  }

  private static boolean strikeOnce(Long id) {
    Runnable strike = TaskContext.getPartitionId() == 2 ? IN_LAST_MAP.getAndSet(null) : null;
    if (strike != null) {
      strike.run();
    }
    return true;
  }

  private static List<File> files(TestSpark spark, int generation) {
    return cluster.dataFiles(spark.serviceAppPrefix(), generation);
  }

  /** One that came back a moment ago may have been given none. */
  private static int killAServerWithData(TestSpark spark) {
    Wait.until("a file", () -> !files(spark, 0).isEmpty());
    Path file = files(spark, 0).get(0).toPath();
    List<Path> servers = cluster.servers().dataDirectories();
    int victim = IntStream.range(0, 3).filter(i -> file.startsWith(servers.get(i))).sum();
    cluster.servers().kill(victim);
    return victim;
  }

  private static void withoutOneServer(TestSpark spark, Runnable work) {
    int victim = killAServerWithData(spark);
    try {
      work.run();
    } finally {
      cluster.servers().restart(victim);
    }
  }
}
