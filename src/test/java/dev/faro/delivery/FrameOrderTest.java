package dev.faro.delivery;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.faro.shim.Scala;
import dev.faro.testing.TestSpark;
import dev.faro.testing.celeborn.Fault;
import dev.faro.testing.celeborn.NeedsCelebornClasses;
import dev.faro.testing.celeborn.StandInCluster;
import dev.faro.testing.faults.FaultSuite;
import dev.faro.testing.faults.Query;
import java.io.File;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.spark.HashPartitioner;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.DeterministicLevel;
import org.apache.spark.rdd.ShuffledRDD;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import scala.Tuple2;
import scala.reflect.ClassTag;

/** A reducer gets one map's rows in the order of their writing, as it does from Spark's shuffle. */
@NeedsCelebornClasses
class FrameOrderTest extends FaultSuite {
  private static final String BACKEND = "celeborn";
  private static final int ROWS = 24_000;

  /** Their frames are more than a reader keeps in memory. */
  private static final int MANY_ROWS = 120_000;

  private StandInCluster cluster;
  private SparkSession session;

  @Override
  protected TestSpark start() {
    cluster = StandInCluster.start(1);
    return TestSpark.start(
        cluster.sparkSettings(),
        Map.of(
            "spark.faro.fallback", "backend",
            "spark.io.encryption.enabled", "true",
            "spark.faro.write.bufferSize", "256k",
            "spark.faro.compression.codec", "none"));
  }

  @Override
  protected void stopCluster() {
    cluster.close();
  }

  @BeforeEach
  void reset() {
    cluster.faults().reset();
    session = session(BACKEND);
  }

  @AfterEach
  void requireNoSpillFile() {
    assertThat(spillFiles()).isEmpty();
  }

  /** Celeborn's client sends a large batch at once, and keeps a small one to merge it. */
  @Test
  void aLargeFrameDoesNotOvertakeASmallOne() {
    Query query =
        new Query(
            session
                .range(0, ROWS, 1, 1)
                .selectExpr(
                    "id",
                    Query.TEXT + " AS text",
                    "CASE WHEN id = 0 OR id > " + ROWS / 2 + " THEN 0 ELSE 2 END AS key")
                .repartition(2, functions.col("key")));

    List<Row> rows = query.data().collectAsList();

    query.assertCarriedBy(BACKEND);
    assertThat(rows).hasSize(ROWS);
    assertThat(rows.stream().filter(row -> row.getInt(2) == 0).map(row -> row.getLong(0)).toList())
        .isSorted();
  }

  @Test
  void eachMapsRowsKeepTheirOrderWhenBatchesComeBackwards() {
    cluster.faults().injectAlways(Fault.REORDERED_BATCHES);
    Query query = Query.shuffle(session, MANY_ROWS, 2, 1);

    List<Long> ids = ids(query).collect();

    query.assertCarriedBy(BACKEND);
    assertThat(cluster.faults().timesInjected(Fault.REORDERED_BATCHES)).isOne();
    assertThat(ids.stream().filter(id -> id < MANY_ROWS / 2).toList())
        .isEqualTo(range(0, MANY_ROWS / 2));
    assertThat(ids.stream().filter(id -> id >= MANY_ROWS / 2).toList())
        .isEqualTo(range(MANY_ROWS / 2, MANY_ROWS));
  }

  @Test
  void eachOfSeveralCoalescedPartitionsKeepsItsOrder() {
    cluster.faults().injectAlways(Fault.REORDERED_BATCHES);
    session.conf().set("spark.sql.adaptive.enabled", "true");
    session.conf().set("spark.sql.adaptive.coalescePartitions.parallelismFirst", "false");
    Query query =
        new Query(
            session
                .range(0, ROWS, 1, 1)
                .selectExpr("id", Query.TEXT + " AS text", "id % 7 AS key")
                .repartition(functions.col("key")));

    List<List<Long>> reads = ids(query).glom().collect();

    query.assertCarriedBy(BACKEND);
    assertThat(reads).hasSize(1);
    assertThat(reads.get(0).stream().collect(groupingBy(id -> id % 7)))
        .isEqualTo(range(0, ROWS).stream().collect(groupingBy(id -> id % 7)));
  }

  /** Only one map feeds each reducer when the parent has the shuffle's partitioner. */
  @Test
  void anRddThatSparkTakesToBeDeterminateIsSo() {
    HashPartitioner partitioner = new HashPartitioner(1);
    JavaPairRDD<Long, Long> parent =
        session
            .range(0, MANY_ROWS, 1, 1)
            .javaRDD()
            .mapToPair(id -> new Tuple2<>(id, id))
            .partitionBy(partitioner);
    // Spark takes a reliable checkpoint to be determinate.
    spark.context().setCheckpointDir(spark.directory().resolve("checkpoints").toString());
    parent.checkpoint();
    List<Long> written = parent.keys().collect();
    ClassTag<Long> tag = Scala.tag(Long.class);
    ShuffledRDD<Long, Long, Long> shuffled =
        new ShuffledRDD<>(parent.rdd(), partitioner, tag, tag, tag);
    cluster.faults().injectAlways(Fault.REORDERED_BATCHES);

    List<Long> read = shuffled.toJavaRDD().map(Tuple2::_1).collect();

    assertThat(shuffled.outputDeterministicLevel()).isEqualTo(DeterministicLevel.DETERMINATE());
    assertThat(cluster.faults().timesInjected(Fault.REORDERED_BATCHES)).isOne();
    assertThat(read).isEqualTo(written);
  }

  @Test
  void framesThatDoNotFitInMemoryWaitOnDisk() {
    cluster.faults().injectAlways(Fault.REORDERED_BATCHES);

    assertThat(ids(Query.shuffle(session, MANY_ROWS, 1, 1)).collect())
        .isEqualTo(range(0, MANY_ROWS));
  }

  @Test
  void theSpillIsEncryptedAndGoesWithAnUnfinishedRead() {
    cluster.faults().injectAlways(Fault.REORDERED_BATCHES);

    List<String> spills =
        Query.shuffle(session, MANY_ROWS, 1, 1)
            .data()
            .javaRDD()
            .mapPartitions(
                rows -> {
                  assertThat(rows.hasNext()).isTrue();
                  File spill = spillFiles().get(0);
                  return List.of(Files.readString(spill.toPath(), ISO_8859_1)).iterator();
                })
            .collect();

    assertThat(spills.get(0)).isNotEmpty().doesNotContainPattern("[0-9a-f]{63}");
  }

  @Test
  void aDamagedSpillFailsItsTaskAndRerunsNoMap() {
    cluster.faults().injectAlways(Fault.REORDERED_BATCHES);
    JavaRDD<Long> ids =
        ids(Query.shuffle(session, MANY_ROWS, 1, 1))
            .map(
                id -> {
                  if (id == 0) {
                    Files.write(spillFiles().get(0).toPath(), new byte[0]);
                  }
                  return id;
                });

    assertThatThrownBy(ids::count).hasMessageContaining("spill file");

    assertThat(log.fetchFailures()).isEmpty();
  }

  @Test
  void aFrameThatNeverComesRerunsTheStage() {
    cluster.faults().injectOnce(Fault.MISSING_BATCH);
    Query query = Query.shuffle(session, MANY_ROWS, 1, 1);

    assertThat(ids(query).collect()).isEqualTo(range(0, MANY_ROWS));

    assertThat(log.runsOf(query.shuffleId())).isEqualTo(2);
  }

  private static JavaRDD<Long> ids(Query query) {
    return query.data().queryExecution().toRdd().toJavaRDD().map(row -> row.getLong(0));
  }

  private static List<Long> range(long from, long to) {
    return LongStream.range(from, to).boxed().toList();
  }

  private static List<File> spillFiles() {
    return Scala.list(SparkEnv.get().blockManager().diskBlockManager().getAllFiles()).stream()
        .filter(file -> file.getName().startsWith("temp_local_"))
        .toList();
  }
}
