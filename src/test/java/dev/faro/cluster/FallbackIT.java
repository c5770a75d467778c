package dev.faro.cluster;

import static dev.faro.cluster.Driver.STOCK;
import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.testing.celeborn.CelebornCluster;
import dev.faro.testing.celeborn.NeedsCelebornClasses;
import dev.faro.testing.cluster.Jars;
import java.io.File;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** {@code spark.faro.fallback=celeborn} on executors in JVMs of their own. */
@NeedsCelebornClasses
@Tag("slow")
class FallbackIT {
  @Test
  void oneJobUsesBothKindsOfShuffleAndNoLocalDisk() throws Exception {
    Map<String, String> settings =
        Map.of(
            "spark.faro.fallback",
            "celeborn",
            "spark.executor.extraClassPath",
            Artifacts.faroJar() + File.pathSeparator + Jars.celebornClient());
    try (SubmittedApplication application = new SubmittedApplication(1, 2, settings)) {
      Reading unshuffled =
          application.call(
              driver -> driver.run(STOCK, Queries.select("COALESCE(2)", Queries.FLAT)));
      Reading mixed = application.call(driver -> driver.run("both", twoShuffles(driver)));

      assertThat(mixed.backends()).containsExactly("celeborn");
      assertThat(mixed.answer()).isEqualTo(unshuffled.answer());
      assertThat(mixed.failedTasks()).isZero();
      assertThat(application.shuffleFiles()).isEmpty();
      String id = application.call(driver -> driver.context().applicationId());
      assertThat(CelebornCluster.shared().storedShuffles(id)).hasSize(1);
      assertThat(CelebornCluster.shared().storedShuffles("faro-" + id)).hasSize(1);
    }
  }

  private static Dataset<Row> twoShuffles(Driver driver) {
    Dataset<Row> declined = driver.session(STOCK).sql(Queries.HASHED);
    Dataset<Row> input =
        driver.session("celeborn").createDataFrame(declined.javaRDD(), declined.schema());
    return input.repartition(3, input.col("text"));
  }
}
