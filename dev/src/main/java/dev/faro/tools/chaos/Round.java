package dev.faro.tools.chaos;

import java.util.List;
import java.util.stream.Collectors;

/** One query and the faults planned for it. */
record Round(
    int number,
    Query query,
    String backend,
    Setup setup,
    FrameKind frames,
    boolean adaptive,
    List<Fault> faults) {
  static final String LOCAL = "local";
  static final String CELEBORN = "celeborn";
  static final String FLIGHT = "flight";
  static final String UNIFFLE = "uniffle";
  static final String STORAGE = "storage";
  static final List<String> BACKENDS = List.of(LOCAL, FLIGHT, CELEBORN, UNIFFLE, STORAGE);

  static boolean isService(String backend) {
    return backend.equals(CELEBORN) || backend.equals(UNIFFLE);
  }

  static boolean outlivesExecutors(String backend) {
    return isService(backend) || backend.equals(STORAGE);
  }

  boolean has(FaultKind kind) {
    return faults.stream().anyMatch(fault -> fault.kind() == kind);
  }

  boolean mayLoseOutput() {
    return faults.stream().anyMatch(fault -> fault.kind().losesOutput(backend));
  }

  @Override
  public String toString() {
    return "%3d  %s as %s on %s with %s, AQE %s: %s"
        .formatted(
            number,
            query,
            frames.label,
            backend,
            setup.label,
            adaptive ? "on" : "off",
            faults.stream().map(Fault::toString).collect(Collectors.joining("; ")));
  }
}
