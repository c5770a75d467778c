package dev.faro.tools.chaos;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Numbers a query's task events, so that a schedule can name them without Spark's ids. */
final class QueryClock {
  private record Counter(int stageId, boolean taskEnds) {}

  private final List<Integer> mapStages = new ArrayList<>();
  private final List<Integer> reduceStages = new ArrayList<>();
  private final Map<Counter, Integer> counts = new HashMap<>();

  /** No moment comes twice: a stage that runs again keeps counting. */
  synchronized Moment tick(int stageId, boolean reduces, boolean taskEnds) {
    List<Integer> stages = reduces ? reduceStages : mapStages;
    if (!stages.contains(stageId)) {
      stages.add(stageId);
    }
    int task = counts.merge(new Counter(stageId, taskEnds), 1, Integer::sum);
    return new Moment(reduces, stages.indexOf(stageId) + 1, taskEnds, task);
  }
}
