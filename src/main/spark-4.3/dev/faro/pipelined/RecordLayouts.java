package dev.faro.pipelined;

import dev.faro.column.ColumnTypes;
import dev.faro.metrics.Events;
import dev.faro.shim.Scala;
import java.lang.reflect.Field;
import java.util.Objects;
import java.util.Optional;
import org.apache.spark.SparkContext$;
import org.apache.spark.serializer.Serializer;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnsafeRowSerializer;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Chooses, from a pipelined shuffle's serializer, how its records are turned into columns. This
 * runs on the driver, while Spark builds the shuffle's dependency.
 */
final class RecordLayouts {
  private RecordLayouts() {}

  static RecordLayout of(Serializer serializer) {
    if (!(serializer instanceof UnsafeRowSerializer rows)) {
      return new SerializedLayout(serializer);
    }
    SQLMetric dataSize = (SQLMetric) field(rows, "dataSize");
    Optional<StructType> schema =
        runningPlan()
            .flatMap(plan -> schemaOfExchange(plan, dataSize))
            .filter(found -> ColumnTypes.whyUnknown(found).isEmpty());
    return schema.isPresent()
        ? new SchemaLayout(schema.get(), dataSize)
        : new UntypedRowLayout(
            (Integer) Objects.requireNonNull(field(rows, "numFields")), dataSize);
  }

  private static Optional<SparkPlan> runningPlan() {
    return Scala.optional(SparkContext$.MODULE$.getActive())
        .map(Events::executionId)
        .map(SQLExecution::getQueryExecution)
        .map(QueryExecution::executedPlan);
  }

  /**
   * Finds the exchange whose metric is {@code dataSize}. A dependency does not refer to its
   * exchange, but its serializer holds that metric.
   */
  @SuppressWarnings("ReferenceEquality")
  private static Optional<StructType> schemaOfExchange(
      SparkPlan node, @Nullable SQLMetric dataSize) {
    if (node instanceof ShuffleExchangeExec && node.metrics().apply("dataSize") == dataSize) {
      return Optional.of(node.schema());
    }
    return Scala.list(node.children()).stream()
        .flatMap(child -> schemaOfExchange(child, dataSize).stream())
        .findAny();
  }

  private static @Nullable Object field(UnsafeRowSerializer serializer, String name) {
    try {
      Field field = UnsafeRowSerializer.class.getDeclaredField(name);
      field.setAccessible(true);
      return field.get(serializer);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(
          "Faro does not know this build of Spark; set spark.faro.pipelined.enabled=false", e);
    }
  }
}
