package dev.faro.delivery;

import java.io.Serializable;
import java.util.Map;

/** Where a shuffle's frames go. It travels with the tasks of both sides. */
public record DeliverySpec(
    String backend,
    Map<String, String> backendProperties,
    int maps,
    int partitions,
    boolean sealed,
    DeliveryOptions options)
    implements Serializable {
  /** Leaves out the backend's properties, which may hold secrets. */
  @Override
  public String toString() {
    return "%d maps by %d partitions on %s".formatted(maps, partitions, backend);
  }
}
