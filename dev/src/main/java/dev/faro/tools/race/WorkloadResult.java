package dev.faro.tools.race;

import dev.faro.tools.Spread;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * What the contenders measured on one query.
 *
 * @param carried which exchanges Faro carried
 */
public record WorkloadResult(
    String name,
    long rows,
    String answerCheck,
    String carried,
    List<Figures> contenders,
    List<Ratio> ratios) {

  public record Figures(
      String name,
      Spread wallSeconds,
      Spread cpuSeconds,
      Spread shuffleBytes,
      long peakTaskBytes,
      List<Measurement> runs) {
    static Figures of(String name, List<Measurement> runs) {
      return new Figures(
          name,
          Spread.of(runs.stream().mapToDouble(Measurement::wallSeconds)),
          Spread.of(runs.stream().mapToDouble(Measurement::cpuSeconds)),
          Spread.of(runs.stream().mapToDouble(Measurement::shuffleBytes)),
          runs.stream().mapToLong(Measurement::peakTaskBytes).max().orElseThrow(),
          runs);
    }
  }

  /** A peer's medians over Faro's, so above 1 favours Faro. Null where Faro's is zero. */
  record Ratio(
      String peer, String faro, Double wall, Double cpu, Double shuffleBytes, String caveat) {
    static Ratio of(Figures peer, Figures faro, String caveat) {
      return new Ratio(
          peer.name(),
          faro.name(),
          divide(peer.wallSeconds(), faro.wallSeconds()),
          divide(peer.cpuSeconds(), faro.cpuSeconds()),
          divide(peer.shuffleBytes(), faro.shuffleBytes()),
          caveat);
    }

    private static Double divide(Spread peer, Spread faro) {
      return faro.median() == 0 ? null : peer.median() / faro.median();
    }
  }

  public static WorkloadResult of(
      String name,
      long rows,
      String answerCheck,
      String carried,
      Map<Contender, List<Measurement>> runs) {
    List<Figures> figures = new ArrayList<>();
    List<Ratio> ratios = new ArrayList<>();
    for (Contender peer : runs.keySet()) {
      Figures own = Figures.of(peer.name(), runs.get(peer));
      figures.add(own);
      for (Contender faro : runs.keySet()) {
        if (peer.isPeerOf(faro)) {
          ratios.add(Ratio.of(own, Figures.of(faro.name(), runs.get(faro)), peer.caveat()));
        }
      }
    }
    return new WorkloadResult(name, rows, answerCheck, carried, figures, ratios);
  }

  /** All the workloads as one, whose first run is the sum of their first runs, and so on. */
  public static WorkloadResult total(List<WorkloadResult> workloads, List<Contender> contenders) {
    Map<Contender, List<Measurement>> sums = new LinkedHashMap<>();
    for (WorkloadResult workload : workloads) {
      for (int i = 0; i < contenders.size(); i++) {
        sums.merge(contenders.get(i), workload.contenders.get(i).runs, WorkloadResult::plus);
      }
    }
    return of("total", workloads.stream().mapToLong(WorkloadResult::rows).sum(), "", "", sums);
  }

  private static List<Measurement> plus(List<Measurement> a, List<Measurement> b) {
    return IntStream.range(0, a.size()).mapToObj(run -> a.get(run).plus(b.get(run))).toList();
  }
}
