package dev.faro.backend.uniffle;

import dev.faro.spi.BackendContract;
import dev.faro.spi.Generation;
import dev.faro.spi.ShuffleBackend;
import dev.faro.testing.UniffleCluster;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;

@UniffleCluster.Needed
@Tag("every-line")
class UniffleContractTest extends BackendContract {
  @AutoClose private UniffleCluster cluster;

  @Override
  protected ShuffleBackend backend() {
    return new UniffleBackend();
  }

  @Override
  protected Map<String, String> settings() {
    cluster = UniffleCluster.flushingAtOnce(2);
    return cluster.sparkSettings();
  }

  @Override
  protected boolean holds(Generation generation) {
    return !cluster.dataFiles(spark.serviceAppPrefix(), generation.id()).isEmpty();
  }
}
