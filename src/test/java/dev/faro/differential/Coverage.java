package dev.faro.differential;

import dev.faro.testing.FinalPlan;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.expressions.aggregate.Complete$;
import org.apache.spark.sql.execution.CommandResultExec;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.SortAggregateExec;
import org.apache.spark.sql.execution.columnar.InMemoryTableScanExec;
import org.apache.spark.sql.faro.FaroAggregateExec;
import org.apache.spark.sql.faro.FaroCombineExec;
import org.apache.spark.sql.faro.FaroJoinFilterExec;
import org.apache.spark.sql.faro.FaroMergeMapsExec;
import org.apache.spark.sql.faro.FaroOperatorExec;
import org.apache.spark.sql.faro.FaroProjectExec;
import org.apache.spark.sql.faro.FaroSelectExec;
import org.apache.spark.sql.faro.FaroSortAggregateExec;
import org.apache.spark.sql.faro.FaroSortExec;
import org.apache.spark.sql.faro.FaroSortMergeJoinExec;
import org.apache.spark.sql.faro.FaroTopKExec;

/** Counts the programs in which each rewrite acted or fell back, and notes the operators seen. */
final class Coverage {
  private static final List<String> REWRITES =
      List.of(
          "FaroJoinFilter",
          "FaroCombine",
          "FaroSelect",
          "FaroHashAggregate",
          "FaroSort",
          "FaroSortAggregate",
          "FaroTopK",
          "FaroSortMergeJoin",
          "FaroProject",
          "FaroMergeMaps");

  /** The rewrites that have no node of their own. */
  private static final Map<String, Predicate<SparkPlan>> UNNAMED =
      Map.of(
          "Sampling the keys alone", node -> isPositive(node, "unsampledColumns"),
          "A round robin without a sort", node -> isPositive(node, "unsortedMaps"),
          "Shuffling the values to collect",
              node ->
                  node instanceof SortAggregateExec aggregate
                      && aggregate
                          .aggregateExpressions()
                          .exists(call -> call.mode() instanceof Complete$)
                      && isPositive(node, "numOutputRows"));

  private static final String WIDE_SCAN = "FaroSelect of a wide scan";
  private static final Pattern MERGED = Pattern.compile("(\\d+) inputs in (\\d+) tasks");

  private final Map<String, Integer> actions = new TreeMap<>();
  private final Map<String, Integer> fallbacks = new TreeMap<>();
  private final Set<String> operators = new TreeSet<>();

  Coverage() {
    REWRITES.forEach(rewrite -> actions.put(rewrite, 0));
    UNNAMED.keySet().forEach(rewrite -> actions.put(rewrite, 0));
    actions.put(WIDE_SCAN, 0);
  }

  /** Whether the node is a rewrite's, and dropped, passed, selected, sorted or merged anything. */
  static boolean acted(SparkPlan node) {
    if (node instanceof FaroSelectExec
        || node instanceof FaroProjectExec
        || node instanceof FaroSortMergeJoinExec) {
      return isPositive(node, "numOutputRows");
    } else if (node instanceof FaroAggregateExec) {
      return isPositive(node, "mergedRows");
    } else if (node instanceof FaroSortExec) {
      return isPositive(node, "sortedRows");
    } else if (node instanceof FaroSortAggregateExec || node instanceof FaroTopKExec) {
      return isPositive(node, "reducedRows");
    } else if (node instanceof FaroMergeMapsExec merge) {
      Matcher counts = MERGED.matcher(merge.coalescer().label());
      return counts.find() && !counts.group(1).equals(counts.group(2));
    }
    return (node instanceof FaroJoinFilterExec || node instanceof FaroCombineExec)
        && isPositive(node, "rows");
  }

  /**
   * Adds one program.
   *
   * @param abandoned the first sentence of each line that it logged about an abandoned optimization
   */
  void add(List<QueryExecution> queries, List<String> abandoned) {
    Set<SparkPlan> nodes = Collections.newSetFromMap(new IdentityHashMap<>());
    queries.forEach(query -> collect(query, nodes));
    Set<String> acted = new HashSet<>();
    Set<String> fellBack = new HashSet<>(abandoned);
    for (SparkPlan node : nodes) {
      operators.add(node.getClass().getSimpleName());
      if (acted(node)) {
        acted.add(node.nodeName().replace("(skew=true)", ""));
        if (node instanceof FaroSelectExec select && isWide(select)) {
          acted.add(WIDE_SCAN);
        }
      }
      UNNAMED.forEach(
          (name, test) -> {
            if (test.test(node)) {
              acted.add(name);
            }
          });
      if (isPositive(node, "bypassedRows")) {
        fellBack.add(node.nodeName() + " was bypassed");
      }
      if (node instanceof FaroOperatorExec && isPositive(node, "spillSize")) {
        fellBack.add(node.nodeName() + " spilled");
      } else if (node instanceof FaroJoinFilterExec filter
          && filter.predicates().label().contains("not applied")) {
        fellBack.add("FaroJoinFilter was not applied");
      }
    }
    acted.forEach(name -> actions.merge(name, 1, Integer::sum));
    fellBack.forEach(name -> fallbacks.merge(name, 1, Integer::sum));
  }

  int programsActedOnBy(String rewrite) {
    return actions.get(rewrite);
  }

  String summary() {
    return "Programs in which a rewrite acted:\n%sPrograms with a fallback:\n%sOperators seen: %s\n"
        .formatted(table(actions), table(fallbacks), String.join(", ", operators));
  }

  /** One line for each count. */
  static String table(Map<String, Integer> counts) {
    return counts.entrySet().stream()
        .map(count -> "%7d  %s\n".formatted(count.getValue(), count.getKey()))
        .collect(Collectors.joining());
  }

  private static void collect(QueryExecution query, Set<SparkPlan> nodes) {
    try {
      collect(query.executedPlan(), nodes);
    } catch (Exception unplanned) {
      // The step has reported this failure, and there is no plan to count.
    }
  }

  private static void collect(SparkPlan plan, Set<SparkPlan> nodes) {
    for (SparkPlan node : FinalPlan.nodes(plan)) {
      boolean isNew = nodes.add(node);
      if (isNew && node instanceof InMemoryTableScanExec cache) {
        collect(cache.relation().cachedPlan(), nodes);
      } else if (isNew && node instanceof CommandResultExec command) {
        collect(command.commandPhysicalPlan(), nodes);
      }
    }
  }

  private static boolean isWide(FaroSelectExec select) {
    return select.child() instanceof FileSourceScanExec scan
        && scan.schema().size() > select.conf().wholeStageMaxNumFields();
  }

  private static boolean isPositive(SparkPlan node, String metric) {
    return node.metrics().get(metric).exists(count -> count.value() > 0);
  }
}
