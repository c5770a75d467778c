package dev.faro.backend.celeborn;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.testing.FinalPlan;
import dev.faro.testing.Rows;
import dev.faro.testing.TestSpark;
import dev.faro.testing.celeborn.CelebornClient;
import dev.faro.testing.celeborn.CelebornCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.SparkFiles;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The quickest proof that a client works, here always through an isolating loader. */
class ClientRoundTripTest {
  private static final String QUERY =
      "SELECT id % 50 AS k, sum(id) FROM range(0, 5000, 1, 3) GROUP BY k";

  private static TestSpark spark;

  @BeforeAll
  static void start() {
    spark =
        TestSpark.start(
            Map.of(
                "spark.faro.celeborn.jars",
                CelebornClient.jar() + "," + CelebornClient.scalaLibrary()),
            CelebornCluster.shared().sparkSettings());
  }

  @AfterAll
  static void stop() {
    spark.close();
  }

  @Test
  void rowsGoThroughCelebornAndBack() {
    Dataset<Row> query = spark.session().sql(QUERY);

    assertThat(Rows.sorted(query))
        .hasSize(50)
        .isEqualTo(Rows.sorted(spark.stockSession().sql(QUERY)));
    assertThat(FinalPlan.of(query.queryExecution().executedPlan()).faroBackends())
        .containsExactly("celeborn");
    assertThat(CelebornCluster.shared().storedBytes(spark.serviceAppPrefix())).isPositive();
    assertThat(ClientLibrary.load(spark.context().conf()).loader())
        .isInstanceOf(IsolatingLoader.class);
  }

  @Test
  void aShippedJarIsFoundByItsName() throws IOException {
    Path original = Files.createFile(spark.directory().resolve("shipped.jar"));
    spark.context().addFile(original.toString());

    assertThat(ClientJars.locate(List.of("/on/the/driver/shipped.jar"), spark.context().conf()))
        .containsExactly(Path.of(SparkFiles.get("shipped.jar")).toUri().toURL());
  }
}
