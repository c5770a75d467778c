package dev.faro.sql.runtimefilter;

import dev.faro.shim.Scala;
import dev.faro.sql.plan.KeyHash;
import dev.faro.sql.plan.OperatorList;
import dev.faro.sql.plan.PlanPosition;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.CheckOverflow;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.ExistenceJoin;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.LeftAnti$;
import org.apache.spark.sql.catalyst.plans.LeftOuter$;
import org.apache.spark.sql.catalyst.plans.LeftSemi$;
import org.apache.spark.sql.catalyst.plans.RightOuter$;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.types.DecimalType;

/**
 * Traces join keys down a plan towards their scan. It follows them through any operator whose
 * output rows each have the keys of an input row, and depend on no input row with other keys.
 *
 * @param keys the keys, in terms of the output columns of the node at the position
 */
record KeyLineage(PlanPosition position, List<Expression> keys) {
  /**
   * Returns the hash of the keys as their join will see them. A source may give 7 for 7.00, which
   * has another hash, and Spark corrects that only when it writes the row for an exchange.
   */
  Expression hash() {
    return KeyHash.of(
        mapColumns(
            column ->
                column.dataType() instanceof DecimalType type
                    ? new CheckOverflow(column, type, /* nullOnOverflow= */ true)
                    : column));
  }

  /** Returns this step and each one below it, as far as the keys can be traced. */
  List<KeyLineage> path() {
    return Stream.iterate(
            Optional.of(this), Optional::isPresent, step -> step.flatMap(KeyLineage::down))
        .map(Optional::orElseThrow)
        .toList();
  }

  /** Returns the same keys in an equal plan, whose columns have other expression ids. */
  KeyLineage at(PlanPosition sharer) {
    List<Attribute> own = Scala.list(position.node.output());
    Map<ExprId, Expression> names = new HashMap<>();
    for (int i = 0; i < own.size(); i++) {
      names.put(own.get(i).exprId(), sharer.node.output().apply(i));
    }
    return new KeyLineage(sharer, renamed(names));
  }

  private Optional<KeyLineage> down() {
    SparkPlan node = position.node;

    if (OperatorList.ROW_PRESERVING.has(node)
        || (OperatorList.SHUFFLES.has(node)
            && node.outputPartitioning() instanceof HashPartitioning)) {
      return into(0, keys);
    } else if (OperatorList.PROJECTIONS.has(node) && node instanceof ProjectExec project) {
      return into(0, unaliased(Scala.list(project.projectList())));
    } else if (OperatorList.AGGREGATES.has(node)
        && node instanceof BaseAggregateExec aggregate
        && aggregate.groupingExpressions().nonEmpty()) {
      // A computed grouping key may have the id of the column that it is computed from.
      Set<ExprId> groups =
          Scala.list(aggregate.groupingExpressions()).stream()
              .filter(Attribute.class::isInstance)
              .map(NamedExpression::exprId)
              .collect(Collectors.toSet());
      return into(0, unaliased(Scala.list(aggregate.resultExpressions())))
          .filter(below -> below.columns().allMatch(column -> groups.contains(column.exprId())));
    } else if (OperatorList.JOINS.has(node) && node instanceof BaseJoinExec join) {
      // The keys are not traced into a side that the join pads with nulls.
      JoinType type = join.joinType();
      Optional<KeyLineage> left =
          type instanceof InnerLike || keepsLeft(type) || type instanceof LeftSemi$
              ? into(0, keys)
              : Optional.empty();
      return left.or(
          () ->
              type instanceof InnerLike || type instanceof RightOuter$
                  ? into(1, keys)
                  : Optional.empty());
    }
    return Optional.empty();
  }

  /**
   * Whether an unmatched left row affects the join's result, and an unmatched right row does not.
   */
  static boolean keepsLeft(JoinType type) {
    return type instanceof LeftOuter$ || type instanceof LeftAnti$ || type instanceof ExistenceJoin;
  }

  private Optional<KeyLineage> into(int child, List<Expression> named) {
    KeyLineage below = new KeyLineage(position.children.get(child), named);
    return below.columns().allMatch(below.position.node.outputSet()::contains)
        ? Optional.of(below)
        : Optional.empty();
  }

  private Stream<Attribute> columns() {
    return keys.stream().flatMap(key -> Scala.list(key.references()).stream());
  }

  /** Undoes renames. A computed column gets an id that no input has, which ends the trace. */
  private List<Expression> unaliased(List<NamedExpression> results) {
    Map<ExprId, Expression> names = new HashMap<>();
    for (NamedExpression result : results) {
      if (result instanceof Alias alias) {
        names.put(
            alias.exprId(),
            alias.child() instanceof Attribute column ? column : alias.toAttribute().newInstance());
      }
    }
    return renamed(names);
  }

  private List<Expression> renamed(Map<ExprId, Expression> names) {
    return mapColumns(column -> names.getOrDefault(column.exprId(), column));
  }

  private List<Expression> mapColumns(Function<Attribute, Expression> change) {
    return keys.stream()
        .map(
            key ->
                key.transformUp(
                    Scala.total(
                        part -> part instanceof Attribute column ? change.apply(column) : part)))
        .toList();
  }
}
