package dev.faro.tools.data;

import static org.apache.spark.sql.functions.col;

import dev.faro.testing.Reflect;
import dev.faro.tools.SparkTestJar;
import dev.faro.tools.Tool;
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
public final class TpcdsTables {
  public static final List<String> NAMES =
      Table.getBaseTables().stream()
          .filter(table -> table != Table.DBGEN_VERSION)
          .map(Table::getName)
          .toList();

  private static final String SCHEMA_HOLDER =
      "org.apache.spark.sql.execution.benchmark.TPCDSSchemaHelper";

  private TpcdsTables() {}

  /** Generates the tables that are missing, and returns the directory that holds them all. */
  public static Path ensure(Tool tool, double scale) throws IOException {
    try (SparkTestJar jar = SparkTestJar.open(tool)) {
      Map<String, StructType> schemas = Reflect.call(jar.load(SCHEMA_HOLDER), "getTableColumns");
      return TableStore.ensure(
          tool,
          "tpcds",
          scale,
          NAMES,
          (spark, name) -> generate(spark, name, schemas.apply(name), scale));
    }
  }

  private static Dataset<Row> generate(
      SparkSession spark, String name, StructType typed, double scale) {
    // A value that does not fit its column must fail, not turn into a null.
    spark.conf().set("spark.sql.ansi.enabled", "true");
    int parts = 2 * (int) Math.ceil(scale);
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
                    col(field.name())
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
}
