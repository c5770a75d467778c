package dev.faro.backend.flight;

import dev.faro.spi.Block;

/**
 * What a map status adds to its executor's address: a server's port, and a ticket that it issued.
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
