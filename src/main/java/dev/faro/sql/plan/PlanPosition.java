package dev.faro.sql.plan;

import dev.faro.shim.Scala;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.ExchangeQueryStageExec;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec;
import org.jspecify.annotations.Nullable;

/** A place in a plan, which knows its surroundings and can have nodes put above it. */
public final class PlanPosition {
  public final SparkPlan node;
  public final @Nullable PlanPosition parent;

  /** Whether it is within a stage that AQE has made, and so cannot be changed. */
  public final boolean staged;

  /** With the plans of earlier stages, and of the exchanges that they reuse. */
  public final List<PlanPosition> children;

  private final List<UnaryOperator<SparkPlan>> wrappers = new ArrayList<>();

  public PlanPosition(SparkPlan root) {
    this(root, null, false);
  }

  private PlanPosition(SparkPlan node, @Nullable PlanPosition parent, boolean staged) {
    this.node = node;
    this.parent = parent;
    this.staged = staged;
    if (node instanceof ExchangeQueryStageExec stage) {
      children = List.of(new PlanPosition(stage.plan(), this, true));
    } else if (node instanceof ReusedExchangeExec reused) {
      children = List.of(new PlanPosition(reused.child(), this, true));
    } else {
      children =
          Scala.list(node.children()).stream()
              .map(child -> new PlanPosition(child, this, staged))
              .toList();
    }
  }

  /** It and all below it, parents first. */
  public List<PlanPosition> all() {
    List<PlanPosition> sites = new ArrayList<>();
    addAll(sites);
    return sites;
  }

  /** The exchanges above it, nearest first. */
  public Stream<PlanPosition> exchangesAbove() {
    return Stream.iterate(parent, Objects::nonNull, site -> Objects.requireNonNull(site).parent)
        .flatMap(Stream::ofNullable)
        .filter(site -> site.node instanceof Exchange);
  }

  /** Spark's estimate of what the scans below it give. */
  public double scannedBytes() {
    return all().stream()
        .filter(site -> site.children.isEmpty())
        .mapToDouble(
            leaf ->
                Scala.optional(leaf.node.logicalLink())
                    .map(scan -> scan.stats().sizeInBytes().doubleValue())
                    .orElse(0.0))
        .sum();
  }

  public void wrap(UnaryOperator<SparkPlan> wrapper) {
    wrappers.add(wrapper);
  }

  /** The plan from here down, with what has been put into it. */
  public SparkPlan build() {
    SparkPlan built =
        node.children().isEmpty()
            ? node
            : node.withNewChildren(Scala.seq(children.stream().map(PlanPosition::build).toList()));
    for (UnaryOperator<SparkPlan> wrapper : wrappers) {
      built = wrapper.apply(built);
    }
    return built;
  }

  private void addAll(List<PlanPosition> sites) {
    sites.add(this);
    children.forEach(child -> child.addAll(sites));
  }
}
