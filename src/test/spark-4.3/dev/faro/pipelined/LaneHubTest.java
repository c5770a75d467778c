package dev.faro.pipelined;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import org.junit.jupiter.api.Test;

class LaneHubTest {
  @Test
  void aRequestOpensALaneOnlyOnTheExecutorThatItNames() {
    byte[] request = LaneHub.request(7, 1, "12");
    try (LaneHub hub = new LaneHub()) {
      hub.outboxes.join(7, 2);

      assertThatThrownBy(() -> hub.open(ByteBuffer.wrap(request), "1", () -> {}))
          .hasMessage("The request was made for another executor");
      try (LaneFeed feed = hub.open(ByteBuffer.wrap(request), "12", () -> {})) {
        assertThat(feed.hasEnded()).isFalse();
      }
    }
  }
}
