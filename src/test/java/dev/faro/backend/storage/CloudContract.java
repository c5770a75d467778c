package dev.faro.backend.storage;

import dev.faro.spi.BackendContract;
import dev.faro.spi.Generation;
import dev.faro.spi.ShuffleBackend;
import dev.faro.testing.cloud.CloudStandIn;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;

/**
 * Runs the backend contract through a cloud's real connector, against a stand-in for its service.
 */
abstract class CloudContract extends BackendContract {
  @AutoClose private final CloudStandIn service;

  CloudContract(CloudStandIn service) {
    this.service = service;
  }

  @Override
  protected ShuffleBackend backend() {
    return new StorageBackend();
  }

  @Override
  protected Map<String, String> settings() {
    return service.sparkSettings();
  }

  @Override
  protected boolean holds(Generation generation) {
    String objects =
        ".*" + ObjectPaths.of(generation).application() + "/" + generation.id() + "/.+";
    return service.names().stream().anyMatch(name -> name.matches(objects));
  }
}
