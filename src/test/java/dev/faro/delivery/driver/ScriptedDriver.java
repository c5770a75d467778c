package dev.faro.delivery.driver;

import dev.faro.spi.BackendDriver;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** A backend's driver half that stores nothing, and answers probes as a test says. */
final class ScriptedDriver implements BackendDriver {
  final List<Integer> removed = new ArrayList<>();
  final AtomicInteger probes = new AtomicInteger();
  volatile Supplier<Optional<String>> answer = Optional::empty;
  volatile BooleanSupplier standby = () -> false;
  int refusedId = -1;

  @Override
  public Optional<String> outage() {
    probes.incrementAndGet();
    return answer.get();
  }

  @Override
  public boolean hasStandby() {
    return standby.getAsBoolean();
  }

  @Override
  public String endpoint() {
    return "the-master";
  }

  @Override
  public Map<String, String> register(int generationId, int maps, int partitions) {
    if (generationId == refusedId) {
      throw new IllegalStateException("refused");
    }
    return Map.of("id", Integer.toString(generationId));
  }

  @Override
  public void remove(int generationId) {
    removed.add(generationId);
  }

  @Override
  public void close() {}
}
