package dev.faro.backend.flight;

import dev.faro.spi.BackendContract;
import dev.faro.spi.Generation;
import dev.faro.spi.ShuffleBackend;
import dev.faro.testing.faults.LocalFiles;
import java.util.Map;
import org.junit.jupiter.api.Tag;

/** Runs the backend contract on {@code flight}, with an executor that reads its own map output. */
@Tag("every-line")
class FlightContractTest extends BackendContract {
  @Override
  protected ShuffleBackend backend() {
    return new FlightBackend();
  }

  @Override
  protected Map<String, String> settings() {
    return Map.of();
  }

  @Override
  protected boolean holds(Generation generation) {
    return !LocalFiles.of(spark, generation.shuffleId()).isEmpty();
  }
}
