package dev.faro.delivery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.faro.testing.TestSpark;
import dev.faro.testing.celeborn.Fault;
import dev.faro.testing.celeborn.NeedsCelebornClasses;
import dev.faro.testing.celeborn.StandInCluster;
import dev.faro.testing.faults.FaultSuite;
import dev.faro.testing.faults.Query;
import dev.faro.testing.faults.Recovery;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Faults between Celeborn's real client and the stand-in's servers. */
@NeedsCelebornClasses
class WireFaultsTest extends FaultSuite {
  private static final String BACKEND = "celeborn";
  private static final int ROWS = 12_000;

  private StandInCluster cluster;

  @Override
  protected TestSpark start() {
    cluster = StandInCluster.start(2);
    return TestSpark.start(
        cluster.sparkSettings(),
        Map.of(
            // A lost acknowledgement costs this long, and a spurious timeout only a resend.
            "spark.celeborn.client.push.timeout", "3s",
            "spark.celeborn.client.excludedWorker.expireTimeout", "1ms"));
  }

  @Override
  protected void stopCluster() {
    cluster.close();
  }

  @BeforeEach
  void reset() {
    cluster.faults().reset();
    cluster.traffic().reset();
  }

  @ParameterizedTest
  @EnumSource(
      names = {
        "LOST_ACKNOWLEDGEMENT",
        "PUSH_FAILURE",
        "CLOSED_PUSH_CONNECTION",
        "SOFT_SPLIT",
        "HARD_SPLIT",
        "REFUSED_RESERVATION",
        "CHUNK_FETCH_FAILURE",
        "CLOSED_FETCH_CONNECTION",
        "REORDERED_BATCHES",
        "REPEATED_BATCHES"
      })
  void aFaultThatTheClientRidesOutGivesEachRowOnce(Fault fault) {
    SparkSession session = session(BACKEND);
    // Several batches a map, each large enough to be pushed alone.
    session.conf().set("spark.faro.write.bufferSize", "256k");
    session.conf().set("spark.faro.compression.codec", "none");
    Query query = Query.shuffle(session, 2 * ROWS, 2, 2);
    cluster.faults().injectOnce(fault);

    query.assertExact(BACKEND, 2 * ROWS);

    assertThat(cluster.faults().timesInjected(fault)).isEqualTo(1);
    assertThat(log.failures()).isEmpty();
    assertThat(log.runsOf(query.shuffleId())).isEqualTo(1);
  }

  @ParameterizedTest
  @EnumSource(names = {"LOST_ACKNOWLEDGEMENT", "HARD_SPLIT"})
  void aResentMergedPushGivesEachRowOnce(Fault fault) {
    cluster.faults().injectOnce(fault);

    Query.shuffle(session(BACKEND), 1000, 2, 8).assertExact(BACKEND, 1000);

    assertThat(cluster.traffic().pushDataRequests()).isZero();
    assertThat(cluster.traffic().repeatedBatches()).isPositive();
    assertThat(log.failures()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(
      names = {"OMITTED_COMMIT", "FAILED_COMMIT", "MISSING_BATCH", "CORRUPTED_BATCH", "MAP_ENDED"})
  void aFaultThatLosesDataRerunsTheStageOnce(Fault fault) {
    Query bystander = Query.shuffle(session(BACKEND), 100, 2, 2);
    bystander.assertExact(BACKEND, 100);
    Query query = Query.shuffle(session(BACKEND), ROWS, 3, 4);
    cluster.faults().injectOnce(fault);

    query.assertExact(BACKEND, ROWS);

    assertThat(cluster.faults().timesInjected(fault)).isEqualTo(1);
    Recovery.assertOneRerun(query, log, bystander.generation() + 1);
    bystander.assertExact(BACKEND, 100);
    assertThat(log.runsOf(bystander.shuffleId())).isEqualTo(1);
  }

  @Test
  void damageThatNeverEndsFailsTheQueryWithItsCause() {
    cluster.faults().injectAlways(Fault.CORRUPTED_BATCH);
    Query query = Query.shuffle(session(BACKEND), 100, 1, 1);

    assertThatThrownBy(query.data()::collect)
        .hasMessageContaining("from the celeborn backend: a frame does not match its checksum");

    assertThat(log.runsOf(query.shuffleId())).isEqualTo(4);
  }

  @Test
  void repeatedDrainsDoNotResendMergedBatches() {
    SparkSession session = session(BACKEND);
    session.conf().set("spark.faro.write.maxBytesInFlight", "32k");

    Query.shuffle(session, 3000, 1, 50).assertExact(BACKEND, 3000);

    assertThat(cluster.traffic().pushDataRequests()).isZero();
    assertThat(cluster.traffic().pushMergedDataRequests()).isGreaterThan(10);
    assertThat(cluster.traffic().repeatedBatches()).isZero();
  }

  @Test
  void aReadOfEveryMapDoesNotMakeWorkersSort() {
    Query.shuffle(session(BACKEND), 1000, 3, 4).assertExact(BACKEND, 1000);

    assertThat(cluster.traffic().endMapIndexes()).hasSize(4).containsOnly(Integer.MAX_VALUE);
  }
}
