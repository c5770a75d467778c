package dev.faro.tools;

import static dev.faro.tools.ThrottledLink.Pacer.SLACK_NANOS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import org.junit.jupiter.api.Test;

class ThrottledLinkTest {
  @Test
  void aGigabitCarries125MegabytesASecondAndSavesNoIdleTime() {
    ThrottledLink.Pacer pacer = new ThrottledLink.Pacer(1000);
    assertThat(pacer.book(125_000_000, SLACK_NANOS)).isEqualTo(1_000_000_000L);
    assertThat(pacer.book(125_000_000, SLACK_NANOS)).isEqualTo(2_000_000_000L);
    assertThat(pacer.book(125_000_000, 9_000_000_000L + SLACK_NANOS)).isEqualTo(10_000_000_000L);
  }

  @Test
  void bytesAndTheirEndCrossBothWays() throws IOException {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    try (ServerSocket listener = new ServerSocket(0, 0, loopback);
        ThrottledLink link = new ThrottledLink(1000)) {
      int port =
          link.relay(
              new InetSocketAddress(loopback, 0),
              new InetSocketAddress(loopback, listener.getLocalPort()));
      try (Socket client = new Socket(loopback, port)) {
        client.getOutputStream().write(new byte[] {1, 2, 3});
        client.shutdownOutput();
        try (Socket server = listener.accept()) {
          assertThat(server.getInputStream().readAllBytes()).containsExactly(1, 2, 3);
          server.getOutputStream().write(4);
        }
        assertThat(client.getInputStream().readAllBytes()).containsExactly(4);
      }
    }
  }
}
