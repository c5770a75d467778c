package dev.faro.backend.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.faro.testing.TestSpark;
import dev.faro.testing.faults.FaultSuite;
import dev.faro.testing.faults.Fields;
import dev.faro.testing.faults.HookedBackend;
import dev.faro.testing.faults.Hooks;
import dev.faro.testing.faults.LocalFiles;
import dev.faro.testing.faults.Point;
import dev.faro.testing.faults.Query;
import java.io.Closeable;
import java.io.File;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class FailingDiskTest extends FaultSuite {
  private static final String BACKEND = HookedBackend.LOCAL;
  private static final int ROWS = 10_000;

  @Override
  protected TestSpark start() {
    return TestSpark.start(Map.of("spark.faro.write.bufferSize", "64k"));
  }

  /** A file that is closed without the sink's knowledge refuses writes, as a full disk does. */
  @ParameterizedTest
  @EnumSource(names = {"SINK_OPENED", "DRAINING"})
  void aFailedWriteFailsTheTaskWithItsCauseAndLeavesNoFile(Point from) {
    Hooks.at(
        from, call -> ((Closeable) Fields.read(call.sink(), "file", "frames", "file")).close());
    assertFailsCleanly("java.io.IOException: Stream Closed");
  }

  @Test
  void aTemporaryFileThatShrankIsNotCommitted() {
    Hooks.at(
        Point.DRAINING,
        call -> {
          ((OutputStream) Fields.read(call.sink(), "file", "frames", "out")).flush();
          Files.write(
              ((File) Fields.read(call.sink(), "file", "frames", "appended")).toPath(),
              new byte[100]);
        });
    assertFailsCleanly("A temporary shuffle file is shorter than what was written to it");
  }

  private void assertFailsCleanly(String cause) {
    Query query = Query.shuffle(session(BACKEND), ROWS, 1, 3);

    assertThatThrownBy(query.data()::collect).hasMessageContaining(cause);

    assertThat(LocalFiles.of(spark, query.shuffleId())).isEmpty();
    Hooks.clear();
    query.assertExact(BACKEND, ROWS);
  }
}
