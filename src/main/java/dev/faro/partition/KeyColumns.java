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
 * Copies the columns that keys are computed from out of batches, and into {@code UnsafeRow}s.
 *
 * <p>Spark's exchange evaluates keys on such rows alone. Its views of a batch give other values:
 * they lose the nulls in arrays, and cannot read some types at all.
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

  /** The columns of the copies. */
  List<Attribute> among(List<Attribute> input) {
    return sources.stream().map(source -> input.get(source.ordinal())).toList();
  }

  /** Each copy is valid until the next is asked for. */
  RDD<InternalRow> copiedFrom(RDD<ColumnarBatch> batches) {
    return batches.mapPartitionsInternal(new Copies(this), false, Scala.tag(InternalRow.class));
  }

  /** Routes the rows of batches as {@code ofCopies} routes their copies. */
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
