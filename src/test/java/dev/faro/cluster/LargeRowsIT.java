package dev.faro.cluster;

import static dev.faro.cluster.Driver.STOCK;
import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.testing.Answer;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.SplittableRandom;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** 3 GB of incompressible 300 KB rows, through two concurrent tasks in a 1 GB heap. */
@Tag("slow")
class LargeRowsIT {
  private static final int ROWS = 10_000;
  private static final int ROW_BYTES = 300_000;
  private static final int PARTITIONS = 500;

  private static SubmittedApplication application;
  private static Answer expected;

  @BeforeAll
  static void submit() throws Exception {
    // zstd sees far enough to find rows that are cut from the same slice.
    application =
        new SubmittedApplication(
            1, 2, Map.of("spark.executor.memory", "1g", "spark.faro.compression.codec", "lz4"));
    expected = application.call(driver -> Answer.of(rows(driver.session(STOCK))));
  }

  @AfterAll
  static void stop() throws Exception {
    application.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"local", "celeborn"})
  void threeGigabytesPassThroughOne(String backend) {
    Reading reading =
        application.call(
            driver -> {
              Dataset<Row> rows = rows(driver.session(backend));
              return driver.run(backend, rows.repartition(PARTITIONS, rows.col("id")));
            });
    application.call(driver -> driver.forget(backend));

    assertThat(reading.backends()).containsExactly(backend);
    assertThat(reading.answer()).isEqualTo(expected);
    assertThat(reading.writtenBytes()).isGreaterThanOrEqualTo((long) ROWS * ROW_BYTES);
    assertThat(reading.failedTasks()).isZero();
  }

  private static Dataset<Row> rows(SparkSession session) {
    session.udf().register("noise", (Long id) -> Noise.row(id), DataTypes.BinaryType);
    return session.sql("SELECT id, noise(id) FROM range(0, %d, 1, 2)".formatted(ROWS));
  }

  /** Rows are cut from one pool, since drawing 3 GB would take longer than shuffling it. */
  private static final class Noise {
    private static final int SLICES = 31;
    private static final byte[] POOL = new byte[SLICES * ROW_BYTES];

    static {
      new SplittableRandom(0).nextBytes(POOL);
    }

    static byte[] row(long id) {
      int offset = (int) (id % SLICES) * ROW_BYTES;
      byte[] row = Arrays.copyOfRange(POOL, offset, offset + ROW_BYTES);
      // Equal rows could share a dictionary entry.
      return ByteBuffer.wrap(row).putLong(new SplittableRandom(id).nextLong()).array();
    }
  }
}
