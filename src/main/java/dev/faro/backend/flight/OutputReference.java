package dev.faro.backend.flight;

import dev.faro.spi.Block;

/**
 * What a {@code flight} map status holds in addition to its executor's address: the port of the
 * Arrow Flight server, and a ticket that the server issued.
 */
record OutputReference(int port, String ticket) {
  static OutputReference of(Block block) {
    String[] parts = block.reference().orElseThrow().split("/", 2);
    return new OutputReference(Integer.parseInt(parts[0]), parts[1]);
  }

  String format() {
    return port + "/" + ticket;
  }
}
