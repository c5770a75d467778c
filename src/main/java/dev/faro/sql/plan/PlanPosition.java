package dev.faro.sql.plan;

import dev.faro.shim.Scala;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.jspecify.annotations.Nullable;

/**
 * A plan node together with its parent and its inputs, as {@link PlanWalk#STAGES} finds them. A
 * rule that must look both up and down a plan uses this, and can insert nodes at several positions.
 */
public final class PlanPosition {
  public final SparkPlan node;
  public final @Nullable PlanPosition parent;

  /** True inside a query stage that AQE has already created, whose plan can no longer change. */
  public final boolean inQueryStage;

  public final List<PlanPosition> children;

  private final List<UnaryOperator<SparkPlan>> insertions = new ArrayList<>();

  public PlanPosition(SparkPlan root) {
    this(root, null, false);
  }

  private PlanPosition(SparkPlan node, @Nullable PlanPosition parent, boolean inQueryStage) {
    this.node = node;
    this.parent = parent;
    this.inQueryStage = inQueryStage;
    // A leaf has inputs only if it is a query stage or a reused exchange.
    boolean inputsAreFixed = inQueryStage || node.children().isEmpty();
    // A stream would take more stack for each level of a deep plan than Spark's own rules do.
    List<PlanPosition> inputs = new ArrayList<>();
    for (SparkPlan input : PlanWalk.STAGES.inputsOf(node)) {
      inputs.add(new PlanPosition(input, this, inputsAreFixed));
    }
    this.children = List.copyOf(inputs);
  }

  /** Returns this position and all below it, parents first. */
  public List<PlanPosition> subtree() {
    List<PlanPosition> positions = new ArrayList<>();
    addSubtree(positions);
    return positions;
  }

  /** Returns the positions above this one, nearest first. */
  public Stream<PlanPosition> ancestors() {
    return Stream.iterate(parent, Objects::nonNull, above -> Objects.requireNonNull(above).parent)
        .flatMap(Stream::ofNullable);
  }

  /** Returns the exchanges above this position, nearest first. */
  public Stream<PlanPosition> exchangesAbove() {
    return ancestors().filter(above -> above.node instanceof Exchange);
  }

  /** Returns Spark's estimate of the size of all scans at or below this position. */
  public double scannedBytes() {
    return subtree().stream()
        .filter(position -> position.children.isEmpty())
        .mapToDouble(
            leaf ->
                Scala.optional(leaf.node.logicalLink())
                    .map(scan -> scan.stats().sizeInBytes().doubleValue())
                    .orElse(0.0))
        .sum();
  }

  /** Has {@link #build} put a new parent above this position's node. */
  public void insertAbove(UnaryOperator<SparkPlan> newParent) {
    insertions.add(newParent);
  }

  /** Returns the plan from this position down, with the inserted nodes. */
  public SparkPlan build() {
    SparkPlan built =
        node.children().isEmpty()
            ? node
            : node.withNewChildren(Scala.seq(children.stream().map(PlanPosition::build).toList()));
    for (UnaryOperator<SparkPlan> newParent : insertions) {
      built = newParent.apply(built);
    }
    return built;
  }

  private void addSubtree(List<PlanPosition> positions) {
    positions.add(this);
    children.forEach(child -> child.addSubtree(positions));
  }
}
