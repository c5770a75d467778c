package dev.faro.tools.tpc;

import dev.faro.shim.Scala;
import dev.faro.tools.Tool;
import dev.faro.tools.ToolException;
import dev.faro.tools.data.TableStore;
import io.trino.tpcds.Results;
import io.trino.tpcds.Session;
import io.trino.tpcds.Table;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import scala.collection.immutable.Map;

/** The TPC-DS tables, generated inside Spark tasks, with the schema of Spark's own tests. */
final class TpcdsTables {
  private static final String SCHEMA_HOLDER =
      "org.apache.spark.sql.execution.benchmark.TPCDSSchemaHelper";

  private TpcdsTables() {}

  static List<String> names() {
    return Scala.list(schemas().keys()).stream().sorted().toList();
  }

  /** Generates the tables that are missing, and returns the directory that holds them all. */
  static Path ensure(Tool tool, double scale) throws IOException {
    return TableStore.ensure(
        tool, "tpcds", scale, names(), (spark, name) -> generate(spark, name, scale));
  }

  private static Dataset<Row> generate(SparkSession spark, String name, double scale) {
    // A value that does not fit its column must fail, not turn into a null.
    spark.conf().set("spark.sql.ansi.enabled", "true");
    int parts = 2 * (int) Math.ceil(scale);
    StructType typed = schemas().apply(name);
    StructType asText = new StructType();
    for (String column : typed.fieldNames()) {
      asText = asText.add(column, DataTypes.StringType);
    }
    JavaRDD<Row> rows =
        JavaSparkContext.fromSparkContext(spark.sparkContext())
            .parallelize(IntStream.rangeClosed(1, parts).boxed().toList(), parts)
            .flatMap(part -> rows(Table.getTable(name), scale, part, parts));
    Column[] casts =
        Arrays.stream(typed.fields())
            .map(
                field ->
                    new Column(field.name())
                        .cast(CharVarcharUtils.replaceCharVarcharWithString(field.dataType())))
            .toArray(Column[]::new);
    return spark.createDataFrame(rows, asText).select(casts);
  }

  private static Iterator<Row> rows(Table table, double scale, int part, int parts) {
    Session session =
        Session.getDefaultSession()
            .withScale(scale)
            .withTable(table)
            .withParallelism(parts)
            .withChunkNumber(part);
    return StreamSupport.stream(Results.constructResults(table, session).spliterator(), false)
        .map(rowAndChildren -> RowFactory.create(rowAndChildren.get(0).toArray()))
        .iterator();
  }

  // By reflection, so that the build does not need Spark's test jars.
  @SuppressWarnings("unchecked")
  private static Map<String, StructType> schemas() {
    try {
      return (Map<String, StructType>)
          Class.forName(SCHEMA_HOLDER).getMethod("getTableColumns").invoke(null);
    } catch (ReflectiveOperationException e) {
      throw ToolException.failed(
          "Spark's TPC-DS schema is missing (" + e + "); start this as dev/tpc");
    }
  }
}
