package dev.faro.partition;

import dev.faro.shim.Scala;
import dev.faro.shim.sql.Columns;
import java.io.Serializable;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.RangePartitioner;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.codegen.LazilyGeneratedOrdering;
import org.apache.spark.sql.internal.SQLConf;
import scala.Function1;
import scala.Product2;
import scala.Tuple2;
import scala.collection.Iterator;

/**
 * Partitions rows with Spark's own {@code RangePartitioner}, whose bounds are sampled as Spark's
 * exchange samples them.
 */
record RangeRouting(RangePartitioner<InternalRow, Boolean> partitioner, List<Expression> keys)
    implements Routing {

  /** Runs a job over the sample, and returns a routing for rows of the given columns. */
  static RangeRouting sample(
      List<SortOrder> order, List<Attribute> columns, int partitions, RangeSample sample) {
    List<Expression> keys = order.stream().map(SortOrder::child).toList();
    List<SortOrder> orderOfKeys = new ArrayList<>();
    for (SortOrder key : order) {
      orderOfKeys.add(
          new SortOrder(
              new BoundReference(orderOfKeys.size(), key.dataType(), key.nullable()),
              key.direction(),
              key.nullOrdering(),
              Scala.seq(List.of())));
    }
    return new RangeRouting(
        new RangePartitioner<InternalRow, Boolean>(
            partitions,
            sample
                .rows()
                .mapPartitionsInternal(
                    new KeysOfRows(Columns.bindAll(keys, sample.columns())),
                    false,
                    Scala.tag(Product2.class)),
            true,
            SQLConf.get().rangeExchangeSampleSizePerPartition(),
            new LazilyGeneratedOrdering(Scala.seq(orderOfKeys)),
            Scala.tag(InternalRow.class)),
        Columns.bindAll(keys, columns));
  }

  /** Returns the upper bound of each partition except the last. Spark has no accessor for them. */
  List<InternalRow> bounds() {
    try {
      Field bounds = RangePartitioner.class.getDeclaredField("rangeBounds");
      bounds.setAccessible(true);
      return List.of((InternalRow[]) bounds.get(partitioner));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This Spark's range partitioner is not one that Faro knows", e);
    }
  }

  @Override
  public int partitions() {
    return partitioner.numPartitions();
  }

  @Override
  public Router newRouter(int mapIndex) {
    UnsafeProjection projection = UnsafeProjection.create(Scala.seq(keys));
    projection.initialize(mapIndex);
    return (Router.ByRow) row -> partitioner.getPartition(projection.apply(row));
  }

  private record KeysOfRows(List<Expression> keys)
      implements Function1<Iterator<InternalRow>, Iterator<Product2<InternalRow, Boolean>>>,
          Serializable {
    @Override
    public Iterator<Product2<InternalRow, Boolean>> apply(Iterator<InternalRow> rows) {
      UnsafeProjection projection = UnsafeProjection.create(Scala.seq(keys));
      return rows.map(row -> new Tuple2<>(projection.apply(row).copy(), true));
    }
  }
}
