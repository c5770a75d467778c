package dev.faro.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.testing.TestSpark;
import dev.faro.testing.celeborn.CelebornApplication;
import dev.faro.testing.celeborn.CelebornCluster;
import dev.faro.testing.celeborn.NeedsCelebornClasses;
import dev.faro.testing.faults.ClientThreadNames;
import dev.faro.testing.faults.Query;
import dev.faro.testing.faults.SchedulerLog;
import dev.faro.testing.faults.Wait;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Stopping an application ends what it started, and nothing else. */
@Timeout(300)
class ApplicationEndTest {
  private static final String BACKEND = "celeborn";
  private static final int ROWS = 1000;

  private final CelebornCluster cluster = CelebornCluster.shared();

  @Test
  void aSecondContextWorksAndLeavesNoThreadsOrData() {
    // The first also starts what lives as long as the JVM, such as the stand-in's own threads.
    runApplication();
    Set<Thread> before = Thread.getAllStackTraces().keySet();

    String prefix = runApplication();

    try {
      Wait.until(
          "the application's threads to end",
          () -> ClientThreadNames.startedSince(before).isEmpty());
    } finally {
      assertThat(ClientThreadNames.startedSince(before)).isEmpty();
    }
    Wait.until("its data to go", () -> cluster.storedShuffles(prefix).isEmpty());
  }

  @Test
  @NeedsCelebornClasses
  void stoppingCelebornsOwnManagerLeavesFarosData() throws IOException {
    try (TestSpark spark = TestSpark.start(cluster.sparkSettings());
        SchedulerLog log = new SchedulerLog(spark.context())) {
      Query query = Query.shuffle(spark.session(), ROWS, 2, 2);
      query.assertExact(BACKEND, ROWS);
      String appId = spark.context().applicationId();

      try (CelebornApplication other = new CelebornApplication(appId, cluster, Map.of())) {
        other.commitOneLinePerMap(query.generation());
      }

      Wait.until("the other's data to go", () -> cluster.storedShuffles(appId).isEmpty());
      query.assertExact(BACKEND, ROWS);
      assertThat(log.failures()).isEmpty();
    }
  }

  @Test
  @NeedsCelebornClasses
  void stoppingFaroLeavesTheDataOfCelebornsOwnManager() throws IOException {
    try (TestSpark spark = TestSpark.start(cluster.sparkSettings());
        CelebornApplication other =
            new CelebornApplication(spark.context().applicationId(), cluster, Map.of())) {
      Query query = Query.shuffle(spark.session(), ROWS, 2, 2);
      query.assertExact(BACKEND, ROWS);
      int shuffle = query.generation();
      other.commitOneLinePerMap(shuffle);

      spark.context().stop();

      Wait.until(
          "Faro's data to go", () -> cluster.storedShuffles(spark.serviceAppPrefix()).isEmpty());
      assertThat(other.read(shuffle, 0)).containsExactly("map 0", "map 1", "map 2");
    }
  }

  private String runApplication() {
    try (TestSpark spark = TestSpark.start(cluster.sparkSettings())) {
      for (String backend : List.of("local", BACKEND)) {
        Query.shuffle(Query.session(spark, backend), ROWS, 2, 4).assertExact(backend, ROWS);
      }
      assertThat(ClientThreadNames.startedSince(Set.of())).isNotEmpty();
      return spark.serviceAppPrefix();
    }
  }
}
