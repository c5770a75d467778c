package dev.faro.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.testing.TestSpark;
import dev.faro.testing.celeborn.CelebornCluster;
import dev.faro.testing.faults.Query;
import dev.faro.testing.faults.Recovery;
import dev.faro.testing.faults.SchedulerLog;
import java.util.Map;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(300)
class DeadWorkerTest {
  private static final String BACKEND = "celeborn";
  private static final int ROWS = 3000;

  @ParameterizedTest(name = "replicas: {0}")
  @ValueSource(booleans = {false, true})
  void aDeadWorkerCostsOneRerunOrNoneWithReplicas(boolean replicas) {
    try (CelebornCluster cluster = CelebornCluster.start(2);
        TestSpark spark =
            TestSpark.start(
                cluster.sparkSettings(),
                Map.of(
                    "spark.celeborn.client.push.replicate.enabled", Boolean.toString(replicas)));
        SchedulerLog log = new SchedulerLog(spark.context())) {
      Query query = Query.shuffle(Query.session(spark, BACKEND), ROWS, 3, 8);
      query.assertExact(BACKEND, ROWS);
      int first = query.generation();
      long stored = cluster.storedBytes(spark.serviceAppPrefix());

      cluster.killWorker(0);

      assertThat(cluster.storedBytes(spark.serviceAppPrefix())).isLessThan(stored);
      query.assertExact(BACKEND, ROWS);
      if (replicas) {
        assertThat(log.failures()).isEmpty();
        assertThat(log.runsOf(query.shuffleId())).isEqualTo(1);
      } else {
        Recovery.assertOneRerun(query, log, first);
      }
    }
  }
}
