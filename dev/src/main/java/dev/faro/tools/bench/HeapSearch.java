package dev.faro.tools.bench;

import dev.faro.testing.SqlCases.SqlCase;
import dev.faro.tools.Tool;
import dev.faro.tools.ToolException;
import dev.faro.tools.race.Contender;
import dev.faro.tools.race.ContenderProcess;
import dev.faro.tools.race.Protocol;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** {@code dev/bench --heap}: finds the sort shuffle's smallest heap, and runs the others in it. */
record HeapSearch(Tool tool, WorkloadSet set, Map<String, String> tables) {
  /** Spark refuses to start in 448. */
  static final int FIRST_MEGABYTES = 512;

  private static final int STEP_MEGABYTES = 64;
  private static final int LAST_MEGABYTES = 4096;

  void run(List<SqlCase> workloads, Contender sort, List<Contender> others, int firstMegabytes)
      throws IOException {
    Map<String, String> lines = new LinkedHashMap<>();
    workloads.forEach(workload -> lines.put(workload.name(), "the sort shuffle never finishes"));
    List<SqlCase> pending = new ArrayList<>(workloads);
    boolean allFit = true;
    for (int heap = firstMegabytes;
        !pending.isEmpty() && heap <= LAST_MEGABYTES;
        heap += STEP_MEGABYTES) {
      List<SqlCase> found = finishing(sort, heap, pending);
      pending.removeAll(found);
      for (SqlCase workload : found) {
        lines.put(workload.name(), "%4d MB".formatted(heap));
      }
      for (Contender other : others) {
        List<SqlCase> fitting = finishing(other, heap, found);
        allFit &= fitting.size() == found.size();
        for (SqlCase workload : found) {
          String result = fitting.contains(workload) ? " finishes" : " FAILS";
          lines.merge(workload.name(), "  " + other.name() + result, String::concat);
        }
      }
    }
    System.out.println("The smallest heap in which the sort shuffle finishes");
    lines.forEach((name, line) -> System.out.printf("%-20s %s%n", name, line));
    if (!allFit || !pending.isEmpty()) {
      throw ToolException.failed("a workload did not finish; the lines above say which");
    }
  }

  /** One JVM serves workload after workload, until one fails in it. */
  private List<SqlCase> finishing(Contender contender, int megabytes, List<SqlCase> workloads)
      throws IOException {
    List<SqlCase> finished = new ArrayList<>();
    List<String> options = List.of("-Xmx" + megabytes + "m", "-XX:+ExitOnOutOfMemoryError");
    for (int next = 0; next < workloads.size(); ) {
      try (ContenderProcess process = new ContenderProcess(tool, contender, 0, options)) {
        process.start(tables, Optional.empty());
        for (boolean sound = true; sound && next < workloads.size(); next++) {
          sound = finishes(process, workloads.get(next), megabytes);
          if (sound) {
            finished.add(workloads.get(next));
          }
        }
      }
    }
    return finished;
  }

  private boolean finishes(ContenderProcess process, SqlCase workload, int megabytes) {
    String label =
        "%s: %s in %d MB".formatted(workload.name(), process.contender().name(), megabytes);
    process.prepare(workload);
    Protocol.Timed run;
    try {
      run = process.time();
    } catch (ToolException e) {
      tool.progress(label + ": " + e.getMessage());
      return false;
    }
    if (set.mustBeCarried(workload, run.plan())) {
      process.requireCarried(run.plan());
    }
    tool.progress(label + (process.contender().isFaro() ? ". " + run.plan().summary() : ""));
    return true;
  }
}
