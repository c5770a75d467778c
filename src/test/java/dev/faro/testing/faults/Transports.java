package dev.faro.testing.faults;

import dev.faro.shaded.arrow.memory.BufferAllocator;
import dev.faro.transport.Transport;
import java.util.Map;

/** What a transport holds. */
public final class Transports {
  private Transports() {}

  public static int openConnections(Transport transport) {
    return ((Map<?, ?>) Fields.read(transport, "connections")).size();
  }

  /** The direct memory that holds chunks on their way in or out. */
  public static long allocatedBytes(Transport transport) {
    return ((BufferAllocator) Fields.read(transport, "allocator")).getAllocatedMemory();
  }
}
