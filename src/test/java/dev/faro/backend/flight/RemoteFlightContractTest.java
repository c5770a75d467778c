package dev.faro.backend.flight;

import org.apache.spark.storage.BlockManagerId;
import org.junit.jupiter.api.Tag;
import scala.Option;

/**
 * Runs the backend contract on {@code flight}, with readers that treat the map output as another
 * executor's and so fetch it from the server.
 */
@Tag("every-line")
class RemoteFlightContractTest extends FlightContractTest {
  @Override
  protected BlockManagerId writer() {
    return BlockManagerId.apply("another", super.writer().host(), 1, Option.empty());
  }
}
