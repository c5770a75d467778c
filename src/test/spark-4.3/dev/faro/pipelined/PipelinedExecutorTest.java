package dev.faro.pipelined;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("real-time")
class PipelinedExecutorTest {
  @Test
  void aRequestOpensALaneOnlyOnTheExecutorThatItNames() {
    byte[] request = PipelinedExecutor.request(7, 1, "12");
    try (PipelinedExecutor executor = new PipelinedExecutor()) {
      executor.outgoing.join(7, 2);

      assertThatThrownBy(() -> executor.open(ByteBuffer.wrap(request), "1", () -> {}))
          .hasMessage("The request was made for another executor");
      try (QueueResponseBody body = executor.open(ByteBuffer.wrap(request), "12", () -> {})) {
        assertThat(body.hasEnded()).isFalse();
      }
    }
  }
}
