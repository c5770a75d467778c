package dev.faro.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.faro.delivery.CommitProtocol;
import dev.faro.shim.Scala;
import dev.faro.testing.FinalPlan;
import dev.faro.testing.TestSpark;
import dev.faro.testing.celeborn.CelebornCluster;
import dev.faro.testing.celeborn.NeedsCelebornClasses;
import dev.faro.testing.faults.ClientThreadNames;
import dev.faro.testing.faults.FaultSuite;
import dev.faro.testing.faults.Fields;
import dev.faro.testing.faults.LocalFiles;
import dev.faro.testing.faults.Query;
import dev.faro.testing.faults.Runtimes;
import dev.faro.testing.faults.Wait;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.execution.streaming.MemoryStream;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import scala.Option;

/** A long-lived application does not grow. */
@Timeout(600)
@Tag("slow")
class NothingLeftTest extends FaultSuite {
  private static final List<String> BACKENDS = List.of("local", "celeborn");
  private static final int SHUFFLES = Boolean.getBoolean("faro.long") ? 1000 : 300;
  private static final int SHUFFLES_PER_QUERY = 10;

  /** The client's pools fill slowly. One thread a shuffle would be far more. */
  private static final int THREAD_SLACK = 50;

  @Override
  protected TestSpark start() {
    return TestSpark.start(
        CelebornCluster.shared().sparkSettings(), Map.of("spark.sql.shuffle.partitions", "2"));
  }

  @Test
  @NeedsCelebornClasses
  void afterHundredsOfShuffles() {
    runQueries(4);
    awaitNothingStored();
    int threads = ClientThreadNames.startedSince(Set.of()).size();
    long direct = directBytes();

    runQueries(SHUFFLES / SHUFFLES_PER_QUERY);

    awaitNothingStored();
    assertThat(ClientThreadNames.startedSince(Set.of())).hasSizeLessThan(threads + THREAD_SLACK);
    assertThat(Thread.getAllStackTraces().keySet())
        .filteredOn(thread -> thread.getName().startsWith("faro-"))
        .hasSizeLessThan(20);
    assertThat(directBytes()).isLessThan(direct + (32 << 20));
    assertThat(log.fetchFailures()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"local", "celeborn"})
  void afterAMicroBatchQuery(String backend) throws Exception {
    int batches = 25;
    assertThat(streamedRows(backend, batches)).isEqualTo(10L * batches);
    awaitNothingStored();
  }

  private long streamedRows(String backend, int batches) throws Exception {
    SparkSession session = session(backend);
    session
        .conf()
        .set(
            "spark.sql.streaming.checkpointFileManagerClass",
            "org.apache.spark.sql.execution.streaming.FileSystemBasedCheckpointFileManager");
    MemoryStream<Long> input =
        new MemoryStream<>(0, session.sqlContext(), Option.apply(2), Encoders.LONG());
    AtomicLong rows = new AtomicLong();
    StreamingQuery stream =
        input
            .toDS()
            .repartition(2, functions.col("value"))
            .writeStream()
            .option(
                "checkpointLocation", spark.directory().resolve("checkpoint-" + backend).toString())
            .foreachBatch(
                (VoidFunction2<Dataset<Long>, Long>)
                    (batch, id) -> rows.addAndGet(batch.collectAsList().size()))
            .start();
    try {
      for (int batch = 0; batch < batches; batch++) {
        input.addData(Scala.seq(LongStream.range(0, 10).boxed().toList()));
        stream.processAllAvailable();
      }
      var last =
          ((org.apache.spark.sql.execution.streaming.StreamingQueryWrapper) stream)
              .streamingQuery()
              .lastExecution();
      assertThat(FinalPlan.of(last.executedPlan()).faroBackends()).containsExactly(backend);
    } finally {
      stream.stop();
      session.streams().resetTerminated();
    }
    return rows.get();
  }

  private void runQueries(int count) {
    for (int i = 0; i < count; i++) {
      String backend = BACKENDS.get(i % 2);
      SparkSession session = session(backend);
      Dataset<Row> data = session.range(0, 20, 1, 1).toDF();
      for (int shuffle = 0; shuffle < SHUFFLES_PER_QUERY; shuffle++) {
        data = data.repartition(1 + shuffle % 2, functions.col("id")).selectExpr("id + 1 AS id");
      }
      Query query = new Query(data);
      assertThat(query.rowsVia(backend)).hasSize(20);
      assertThat(query.plan().shuffles()).isEqualTo(SHUFFLES_PER_QUERY);
      if (i % 9 == 0) {
        Query limited = new Query(Query.shuffle(session, 10_000, 1, 2).data().limit(1));
        assertThat(limited.rowsVia(backend)).hasSize(1);
        cancelMidway(session);
      }
    }
  }

  private static void cancelMidway(SparkSession session) {
    session
        .udf()
        .register(
            "cancel", (UDF1<Long, Long>) NothingLeftTest::cancelAtLastRow, DataTypes.LongType);
    session.conf().set("spark.faro.write.bufferSize", "16k");
    session.conf().set("spark.faro.write.maxBytesInFlight", "16k");
    Dataset<Row> query =
        session.sql(
            "SELECT /*+ REPARTITION(2, id) */ cancel(id) AS id, sha2(string(id), 256) FROM range(0, 3000, 1, 1)");
    assertThatThrownBy(query::collect).hasMessageContaining("cancelled");
  }

  private static Long cancelAtLastRow(Long id) {
    if (id == 2999) {
      SparkContext.getOrCreate().cancelStage(TaskContext.get().stageId());
      Wait.until("the kill", TaskContext.get()::isInterrupted);
    }
    return id;
  }

  private void awaitNothingStored() {
    // Executors learn of removals when they meet a new shuffle.
    awaitRemoval();
    Query.shuffle(session("celeborn"), 10, 1, 2).assertExact("celeborn", 10);
    awaitRemoval();
    CommitProtocol commits = Runtimes.commits("celeborn");
    assertThat((Map<?, ?>) Fields.read(commits, "shuffleOfGeneration")).hasSize(1);
    Object client = Fields.read(commits.backend(), "client", "client");
    assertThat(Fields.sizes(client))
        .allSatisfy((field, size) -> assertThat(size).as(field).isLessThanOrEqualTo(1));
    Wait.until(
        "the lifecycle manager to forget its shuffles",
        () -> lifecycleState().values().stream().allMatch(size -> size <= 1));
  }

  private void awaitRemoval() {
    Object shuffles = Fields.read(Runtimes.driver(), "shuffles");
    Map<?, ?> remote = shuffles == null ? Map.of() : (Map<?, ?>) Fields.read(shuffles, "byId");
    Wait.until(
        "Spark to collect every shuffle",
        () -> {
          System.gc();
          return remote.isEmpty() && LocalFiles.all(spark).isEmpty();
        });
    Wait.until(
        "Celeborn to delete every shuffle",
        () -> CelebornCluster.shared().storedShuffles(spark.serviceAppPrefix()).isEmpty());
  }

  private static Map<String, Integer> lifecycleState() {
    Object manager = Fields.read(Runtimes.backendDriver("celeborn"), "lifecycle", "manager");
    List<Object> parts =
        new ArrayList<>(
            ((Map<?, ?>) Fields.read(manager, "commitManager", "commitHandlers")).values());
    parts.add(manager);
    Stream.of("commitManager", "changePartitionManager", "releasePartitionManager")
        .forEach(name -> parts.add(Fields.read(manager, name)));
    Map<String, Integer> sizes = new TreeMap<>();
    parts.forEach(part -> sizes.putAll(Fields.sizes(part)));
    return sizes;
  }

  /** The JDK's count, and that of the Netty inside Celeborn's client, which bypasses it. */
  private static long directBytes() {
    long jdk =
        ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
            .filter(pool -> pool.getName().equals("direct"))
            .mapToLong(BufferPoolMXBean::getMemoryUsed)
            .sum();
    return jdk
        + org.apache.celeborn.shaded.io.netty.util.internal.PlatformDependent.usedDirectMemory();
  }
}
