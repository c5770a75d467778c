package dev.faro.partition;

import dev.faro.shim.Scala;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.Function1;
import scala.collection.Iterator;

/**
 * Copies the columns that partitioning keys refer to from columnar batches into {@code UnsafeRow}s,
 * so that Spark's expressions can be evaluated on them.
 *
 * <p>Spark's own exchange evaluates keys only on {@code UnsafeRow}s. Its row views of a batch can
 * give other values: they lose the nulls in arrays, and cannot read some types at all.
 */
record KeyColumns(List<BoundReference> sources) implements Serializable {
  static KeyColumns of(AttributeSet referenced, List<Attribute> input) {
    List<BoundReference> sources = new ArrayList<>();
    for (int ordinal = 0; ordinal < input.size(); ordinal++) {
      Attribute column = input.get(ordinal);
      if (referenced.contains(column)) {
        sources.add(new BoundReference(ordinal, column.dataType(), column.nullable()));
      }
    }
    return new KeyColumns(sources);
  }

  /** Returns the attributes of the copied rows. */
  List<Attribute> among(List<Attribute> input) {
    return sources.stream().map(source -> input.get(source.ordinal())).toList();
  }

  /** Returns the copied rows. Each is valid only until the next is requested. */
  RDD<InternalRow> copiedFrom(RDD<ColumnarBatch> batches) {
    return batches.mapPartitionsInternal(new Copies(this), false, Scala.tag(InternalRow.class));
  }

  /**
   * Returns a routing that copies the key columns of a batch's row, and then applies {@code
   * ofCopies} to the copy.
   */
  Routing before(Routing ofCopies) {
    return new CopyingRouting(this, ofCopies);
  }

  private UnsafeProjection newCopier() {
    return UnsafeProjection.create(Scala.<Expression>seq(sources));
  }

  private record CopyingRouting(KeyColumns columns, Routing ofCopies) implements Routing {
    @Override
    public int partitions() {
      return ofCopies.partitions();
    }

    @Override
    public Router newRouter(int mapIndex) {
      UnsafeProjection copier = columns.newCopier();
      Router.ByRow router = (Router.ByRow) ofCopies.newRouter(mapIndex);
      return (Router.ByRow) view -> router.partitionOf(copier.apply(view));
    }
  }

  private record Copies(KeyColumns columns)
      implements Function1<Iterator<ColumnarBatch>, Iterator<InternalRow>>, Serializable {
    @Override
    public Iterator<InternalRow> apply(Iterator<ColumnarBatch> batches) {
      UnsafeProjection copier = columns.newCopier();
      return batches
          .flatMap(batch -> Scala.scalaIterator(batch.rowIterator()))
          .map(view -> copier.apply(view));
    }
  }
}
