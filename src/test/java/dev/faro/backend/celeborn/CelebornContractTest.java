package dev.faro.backend.celeborn;

import dev.faro.spi.BackendContract;
import dev.faro.spi.Generation;
import dev.faro.spi.ShuffleBackend;
import dev.faro.testing.celeborn.CelebornCluster;
import java.util.Map;
import org.junit.jupiter.api.Tag;

@Tag("every-line")
class CelebornContractTest extends BackendContract {
  @Override
  protected ShuffleBackend backend() {
    return new CelebornBackend();
  }

  @Override
  protected Map<String, String> settings() {
    return CelebornCluster.shared().sparkSettings();
  }

  @Override
  protected boolean holds(Generation generation) {
    return CelebornCluster.shared()
        .storedShuffles(spark.serviceAppPrefix())
        .contains(generation.id());
  }
}
