package dev.faro.tools.data;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.spark.sql.functions.lit;

import dev.faro.testing.SqlCases;
import dev.faro.testing.SqlCases.SqlCase;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF2;
import org.apache.spark.sql.catalyst.expressions.XXH64;
import org.apache.spark.sql.types.DataTypes;

/** The benchmark's tables that a query computes from a range of ids. */
public enum GeneratedTables {
  /** Tables whose values give columns no advantage. */
  ADVERSE,
  /** A clickstream, with the tables that it is joined to. */
  PIPELINE;

  public List<String> names() {
    return definitions().stream().map(SqlCase::name).toList();
  }

  /** Returns nothing for a name that none of these tables has. */
  static Optional<Dataset<Row>> generate(SparkSession spark, String name, double scale, int parts) {
    return Stream.of(values())
        .flatMap(group -> group.definitions().stream())
        .filter(table -> table.name().equals(name))
        .findFirst()
        .map(table -> generate(spark, table, scale, parts));
  }

  private static Dataset<Row> generate(SparkSession spark, SqlCase table, double scale, int parts) {
    long rows = Math.round(scale * Long.parseLong(table.tags().iterator().next()));
    spark.range(0, rows, 1, parts).withColumn("id_count", lit(rows)).createOrReplaceTempView("ids");
    spark
        .udf()
        .register(
            "draw", (UDF2<Long, Integer, Double>) GeneratedTables::draw, DataTypes.DoubleType);
    spark
        .udf()
        .register(
            "uuid_of", (UDF2<Long, String, String>) GeneratedTables::uuidOf, DataTypes.StringType);
    return spark.sql(table.query());
  }

  private static double draw(long seed, int salt) {
    return (XXH64.hashLong(seed, salt) >>> 11) * 0x1p-53;
  }

  private static String uuidOf(long seed, String kind) {
    return UUID.nameUUIDFromBytes((kind + seed).getBytes(UTF_8)).toString();
  }

  private List<SqlCase> definitions() {
    SqlCase wide =
        switch (this) {
          case ADVERSE ->
              wideTable("many_columns", 100_000, "id", 499, GeneratedTables::randomColumn);
          case PIPELINE ->
              wideTable(
                  "wide_events",
                  500_000,
                  "uuid_of(id, 'event') AS event_id,"
                      + " uuid_of(bigint(pow(draw(id, 0), 3) * id_count / 4), 'user') AS user_id,"
                      + " timestamp_seconds(1767225600 + id + int(draw(id, -1) * 60)) AS occurred_at",
                  47,
                  GeneratedTables::eventColumn);
        };
    String file = "bench/" + name().toLowerCase(Locale.ROOT) + "-tables.sql";
    return Stream.concat(SqlCases.load(file).stream(), Stream.of(wide)).toList();
  }

  private static SqlCase wideTable(
      String name, int rows, String keys, int count, IntFunction<String> column) {
    String query =
        IntStream.rangeClosed(1, count)
            .mapToObj(n -> column.apply(n) + " AS c" + n)
            .collect(Collectors.joining(", ", "SELECT " + keys + ", ", " FROM ids"));
    return SqlCase.of(name, Set.of(Integer.toString(rows)), query);
  }

  private static String randomColumn(int n) {
    String random = "xxhash64(id, " + n + ")";
    return switch (n % 4) {
      case 0 -> "int(pmod(" + random + ", 1000))";
      case 1 -> random + " / 3D";
      case 2 -> "string(pmod(" + random + ", 100000))";
      default -> "if(pmod(" + random + ", 5) = 0, id, NULL)";
    };
  }

  /** Every second one is a string. */
  private static String eventColumn(int n) {
    String random = "draw(id, " + n + ")";
    return switch (n % 6) {
      case 0 -> "concat('category-', int(pow(%s, 2) * 40))".formatted(random);
      case 1 -> "int(pow(%s, 3) * 10000)".formatted(random);
      case 2 -> "concat('/section/', int(pow(%s, 2) * 20000), '/index.html')".formatted(random);
      case 3 -> "round(%s * 1000, 2)".formatted(random);
      case 4 -> "if(%1$s < 0.5, NULL, substr(md5(string(%1$s)), 1, 16))".formatted(random);
      default -> "if(%1$s < 0.3, NULL, bigint(%1$s * 1e10))".formatted(random);
    };
  }
}
