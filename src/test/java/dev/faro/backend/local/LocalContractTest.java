package dev.faro.backend.local;

import dev.faro.spi.BackendContract;
import dev.faro.spi.Generation;
import dev.faro.spi.ShuffleBackend;
import dev.faro.testing.faults.LocalFiles;
import java.util.Map;
import org.junit.jupiter.api.Tag;

@Tag("every-line")
class LocalContractTest extends BackendContract {
  @Override
  protected ShuffleBackend backend() {
    return new LocalBackend();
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
