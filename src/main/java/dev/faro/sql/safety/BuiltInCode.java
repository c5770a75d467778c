package dev.faro.sql.safety;

import dev.faro.shim.Scala;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.expressions.UserDefinedGenerator;
import org.apache.spark.sql.catalyst.expressions.objects.Invoke;
import org.apache.spark.sql.catalyst.expressions.objects.NewInstance;
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.InSubqueryExec;
import org.apache.spark.sql.execution.ScalarSubquery;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.ObjectType;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Recognizes Spark's built-in expressions and file formats, whose results depend only on their
 * input. A user's function may claim to be deterministic and still read its task's id, a clock or a
 * service.
 */
public final class BuiltInCode {
  /**
   * These formats read the files that the driver listed, and keep nothing from one file to the
   * next.
   */
  private static final Set<String> FILE_FORMATS =
      Set.of(
          "org.apache.spark.sql.avro.AvroFileFormat",
          "org.apache.spark.sql.delta.DeltaParquetFileFormat",
          "org.apache.spark.sql.execution.datasources.binaryfile.BinaryFileFormat",
          "org.apache.spark.sql.execution.datasources.csv.CSVFileFormat",
          "org.apache.spark.sql.execution.datasources.json.JsonFileFormat",
          "org.apache.spark.sql.execution.datasources.orc.OrcFileFormat",
          "org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat",
          "org.apache.spark.sql.execution.datasources.text.TextFileFormat",
          "org.apache.spark.sql.execution.datasources.xml.XmlFileFormat");

  /** The value of such a subquery is computed once, on the driver. */
  private static final Set<Class<?>> SUBQUERIES =
      Set.of(InSubqueryExec.class, ScalarSubquery.class);

  private BuiltInCode() {}

  public static boolean hasKnownFormat(FileSourceScanExec scan) {
    return FILE_FORMATS.contains(scan.relation().fileFormat().getClass().getName());
  }

  /** Whether all of the operator's expressions are deterministic, and run only Spark's code. */
  public static boolean hasPlainExpressions(SparkPlan node) {
    return Scala.list(node.expressions()).stream().allMatch(BuiltInCode::isPlain);
  }

  private static boolean isPlain(Expression expression) {
    return expression.deterministic()
        && isBuiltIn(expression)
        && Scala.list(expression.children()).stream().allMatch(BuiltInCode::isPlain);
  }

  private static boolean isBuiltIn(Expression expression) {
    // Spark calls some of its own functions, and those of catalogs, through these three.
    if (expression instanceof StaticInvoke call) {
      // Encryption draws a random initialization vector, though Spark calls it deterministic.
      return isSparks(call.staticObject()) && !call.functionName().equals("aesEncrypt");
    } else if (expression instanceof Invoke call) {
      return !(call.targetObject().dataType() instanceof ObjectType target)
          || isSparks(target.cls());
    } else if (expression instanceof NewInstance call) {
      return isSparks(call.cls());
    }
    Class<?> kind = expression.getClass();
    return SUBQUERIES.contains(kind)
        || (kind.getName().startsWith("org.apache.spark.sql.catalyst.")
            && isSparks(kind)
            && !(expression instanceof UserDefinedExpression)
            && !(expression instanceof UserDefinedGenerator));
  }

  /** Libraries put classes in Spark's packages too, so the jar must be one of Spark's. */
  private static boolean isSparks(Class<?> type) {
    return type.getName().startsWith("org.apache.spark.")
        && Stream.of(Expression.class, DataType.class, UTF8String.class)
            .anyMatch(
                own ->
                    Objects.equals(
                        own.getProtectionDomain().getCodeSource(),
                        type.getProtectionDomain().getCodeSource()));
  }
}
