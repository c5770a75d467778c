package dev.faro.backend.storage;

import dev.faro.testing.cloud.GcsConnector;
import dev.faro.testing.cloud.GcsStandIn;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(GcsConnector.class)
@Tag("every-line")
class GcsContractTest extends CloudContract {
  GcsContractTest() {
    super(new GcsStandIn());
  }
}
