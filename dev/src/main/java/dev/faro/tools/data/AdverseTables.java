package dev.faro.tools.data;

import dev.faro.testing.SqlCases;
import dev.faro.testing.SqlCases.SqlCase;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Tables whose values give columns no advantage. */
public final class AdverseTables {
  private static final List<SqlCase> TABLES = define();
  public static final List<String> NAMES = TABLES.stream().map(SqlCase::name).toList();

  private AdverseTables() {}

  static Dataset<Row> generate(SparkSession spark, String name, double scale, int parts) {
    SqlCase table = TABLES.get(NAMES.indexOf(name));
    long rows = Math.round(scale * Long.parseLong(table.tags().iterator().next()));
    spark.range(0, rows, 1, parts).createOrReplaceTempView("ids");
    return spark.sql(table.query());
  }

  private static List<SqlCase> define() {
    List<SqlCase> tables = new ArrayList<>(SqlCases.load("bench/adverse-tables.sql"));
    String columns =
        IntStream.range(1, 500)
            .mapToObj(n -> column(n) + " AS c" + n)
            .collect(Collectors.joining(", ", "SELECT id, ", " FROM ids"));
    tables.add(SqlCase.of("many_columns", Set.of("100000"), columns));
    return List.copyOf(tables);
  }

  private static String column(int n) {
    String random = "xxhash64(id, " + n + ")";
    return switch (n % 4) {
      case 0 -> "int(pmod(" + random + ", 1000))";
      case 1 -> random + " / 3D";
      case 2 -> "string(pmod(" + random + ", 100000))";
      default -> "if(pmod(" + random + ", 5) = 0, id, NULL)";
    };
  }
}
