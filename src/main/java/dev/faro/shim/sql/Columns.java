package dev.faro.shim.sql;

import dev.faro.shim.Scala;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BindReferences;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.package$;
import scala.Option;

/** Binds and names the columns of Spark's expressions, which takes several steps from Java. */
public final class Columns {
  private Columns() {}

  public static Alias alias(Expression value, String name, ExprId id) {
    return new Alias(value, name, id, Scala.seq(List.of()), Option.empty(), Scala.seq(List.of()));
  }

  /** Replaces the columns in an expression by their positions in the input. */
  public static <E extends Expression> E bind(E expression, List<Attribute> input) {
    return BindReferences.bindReference(
        expression, package$.MODULE$.AttributeSeq(Scala.seq(input)), false);
  }

  public static <E extends Expression> List<E> bindAll(List<E> expressions, List<Attribute> input) {
    return expressions.stream().map(expression -> bind(expression, input)).toList();
  }
}
