package dev.faro.operator.aggregate;

import dev.faro.shim.Scala;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.MutableProjection;
import org.apache.spark.sql.catalyst.expressions.MutableProjection$;
import org.apache.spark.sql.catalyst.expressions.aggregate.NoOp$;
import org.apache.spark.sql.types.DataType;

/**
 * Holds Spark's expressions that merge the partial aggregation buffers of an input row into those
 * of its group.
 *
 * @param keys the first fields of a group, and of a row
 * @param buffers the fields of a group after its keys
 * @param inputBuffers the fields of a row after its keys
 * @param expressions the new value of each of the group's buffers
 */
public record BufferMerge(
    List<Attribute> keys,
    List<Attribute> buffers,
    List<Attribute> inputBuffers,
    List<Expression> expressions)
    implements Serializable {

  /** The types of a row, which are also those of a group. */
  public List<DataType> types() {
    return Stream.concat(keys.stream(), inputBuffers.stream()).map(Attribute::dataType).toList();
  }

  /** Generates the code that reads both rows of the pair, and updates its group. */
  MutableProjection compile(BufferPair pair) {
    List<Expression> fields = new ArrayList<>(Collections.nCopies(keys.size(), NoOp$.MODULE$));
    fields.addAll(expressions);
    List<Attribute> both =
        Stream.of(keys, buffers, keys, inputBuffers).flatMap(List::stream).toList();
    return MutableProjection$.MODULE$.create(Scala.seq(fields), Scala.seq(both)).target(pair);
  }
}
