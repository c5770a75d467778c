package dev.faro.backend.storage;
import org.junit.jupiter.api.Tag;

import dev.faro.testing.cloud.AbfsStandIn;

@Tag("every-line")
class AbfsContractTest extends CloudContract {
  AbfsContractTest() {
    super(new AbfsStandIn());
  }
}
