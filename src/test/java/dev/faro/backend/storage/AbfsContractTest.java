package dev.faro.backend.storage;

import dev.faro.testing.cloud.AbfsStandIn;
import org.junit.jupiter.api.Tag;

@Tag("every-line")
class AbfsContractTest extends CloudContract {
  AbfsContractTest() {
    super(new AbfsStandIn());
  }
}
