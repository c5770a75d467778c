package dev.faro.delivery;

import dev.faro.spi.Requests;
import java.io.Serializable;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Tells a shuffle's map and reduce tasks which backend stores its map output, and with which
 * settings. It is serialized with the tasks.
 */
public record DeliverySpec(
    String backend,
    Map<String, String> backendProperties,
    int maps,
    int partitions,
    boolean sealed,
    DeliveryOptions options,
    @Nullable RequestMeters requests)
    implements Serializable {
  public void count(Requests made) {
    if (requests != null) {
      requests.add(made);
    }
  }

  /** Leaves out the backend's properties, which may hold secrets. */
  @Override
  public String toString() {
    return "%d maps by %d partitions on %s".formatted(maps, partitions, backend);
  }
}
