package dev.faro.sql.operator;

import dev.faro.comet.Comet;
import dev.faro.exchange.ExchangeMetrics;
import dev.faro.operator.TableStream;
import dev.faro.operator.TablesFromBatches;
import dev.faro.operator.TablesFromRows;
import dev.faro.shim.Scala;
import dev.faro.sql.plan.FaroExchanges;
import java.util.List;
import java.util.Optional;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.internal.config.package$;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.WholeStageCodegenExec;
import org.apache.spark.sql.faro.FaroMergeMapsExec;
import org.apache.spark.sql.faro.FaroOperatorExec;
import org.apache.spark.sql.faro.ShuffleRead;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * Gets the output of any plan node as Faro's columnar batches, with no rows in between if the node
 * already has such batches.
 */
public final class OperatorInputs {
  private OperatorInputs() {}

  /** Whether the node is an exchange or an operator of Faro's whose output needs no conversion. */
  public static boolean givesTables(SparkPlan node) {
    return FaroExchanges.readsExchange(node)
        || (node instanceof FaroOperatorExec operator && operator.givesTables());
  }

  /** Why no operator of Faro's may read this input, if none may. */
  public static Optional<String> whyNoOperatorAbove(SparkPlan input) {
    if (hasLargeRows(input)) {
      return Optional.of("the input has rows of over 8 MiB, of which Spark holds fewer copies");
    }
    SparkConf conf = SparkEnv.get().conf();
    // Such an application has sized its heap for an engine that keeps its data outside it.
    return Comet.isIn(conf) && (Boolean) conf.get(package$.MODULE$.MEMORY_OFFHEAP_ENABLED())
        ? Optional.of("the application uses Comet")
        : Optional.empty();
  }

  /** Whether the input of an exchange is the output of an operator that gives tables. */
  public static boolean endsInOperator(SparkPlan node) {
    return (node instanceof WholeStageCodegenExec || node instanceof FaroMergeMapsExec)
        ? endsInOperator(node.children().head())
        : node instanceof FaroOperatorExec operator && operator.givesTables();
  }

  /**
   * An operator that can give either rows or batches gives rows, as it does to Spark's exchange.
   * Only a scan has one code path for both.
   */
  public static boolean runsAsBatches(SparkPlan node) {
    return node.supportsColumnar() && (!node.supportsRowBased() || node.children().isEmpty());
  }

  /** Returns an RDD that has, in each partition, one stream for each of the node's children. */
  static RDD<TableStream> tablesOfChildren(SparkPlan node) {
    return Scala.list(node.children()).stream()
        .map(OperatorInputs::tablesOf)
        .reduce(PartitionFunction::inTurn)
        .orElseThrow();
  }

  /**
   * Executes any node, and returns an RDD with one stream in each partition, or one for each input
   * that a map task coalesces.
   */
  @SuppressWarnings("unchecked") // The Scala nodes are compiled first, and cannot name the stream.
  public static RDD<TableStream> tablesOf(SparkPlan node) {
    if (endsInOperator(node)) {
      if (node instanceof FaroOperatorExec operator) {
        return (RDD<TableStream>) operator.executeTables();
      }
      RDD<TableStream> tables = tablesOf(node.children().head());
      return node instanceof FaroMergeMapsExec maps ? maps.coalescer().coalesce(tables) : tables;
    }
    boolean batches = runsAsBatches(node);
    RDD<?> output = batches ? node.executeColumnar() : node.execute();
    if (output instanceof ShuffleRead read) {
      return (RDD<TableStream>) read.asTables();
    } else if (batches) {
      StructType schema = node.schema();
      return PartitionFunction.map(
          (RDD<ColumnarBatch>) output,
          TableStream.class,
          partition -> PartitionFunction.single(new TablesFromBatches(partition, schema)));
    }
    List<DataType> types = typesOf(node);
    return PartitionFunction.map(
        (RDD<InternalRow>) output,
        TableStream.class,
        partition -> PartitionFunction.single(new TablesFromRows(partition, types)));
  }

  /** It is known only under AQE, which plans a stage after its input has been written. */
  private static boolean hasLargeRows(SparkPlan input) {
    return FaroExchanges.exchangeReadBy(input)
        .filter(exchange -> new ExchangeMetrics(exchange.metrics()).largeRows().value() > 0)
        .isPresent();
  }

  public static List<DataType> typesOf(SparkPlan node) {
    return Scala.list(node.output()).stream().map(Attribute::dataType).toList();
  }
}
