package dev.faro.delivery;

import dev.faro.spi.Requests;
import java.io.Serializable;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Where a shuffle's frames go. It travels with the tasks of both sides. */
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
