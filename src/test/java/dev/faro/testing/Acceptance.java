package dev.faro.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.testing.SqlCases.SqlCase;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** The cases whose answers every backend must give. */
public final class Acceptance {
  public static final Map<String, String> SETTINGS =
      Map.of(
          // Off by default beside a service, but reads by map must be right there too.
          "spark.sql.adaptive.localShuffleReader.enabled", "true",
          // One case trims in a collation, which Spark 4.0 does only when asked.
          "spark.sql.collation.trim.enabled", "true",
          // Spark 4 would otherwise compile the same code again for each session.
          "spark.sql.artifact.isolation.enabled", "false");

  public record Result(List<String> rows, FinalPlan plan) {
    /** Returns how many exchanges the backend carried, which must be all that Spark had. */
    public int requireSameAs(Result stock, String backend) {
      String what = backend + "\n" + plan.text();
      assertThat(stock.plan.faroBackends()).isEmpty();
      assertThat(rows).as(what).isEqualTo(stock.rows);
      assertThat(plan.carriedOn(backend))
          .as(what)
          .isEqualTo(plan.shuffles())
          .isEqualTo(stock.plan.shuffles());
      return plan.carriedOn(backend);
    }
  }

  private Acceptance() {}

  /**
   * Those whose types this Spark line has. With {@code -Dfaro.cases=2/4}, every fourth of them, and
   * all of Spark 4's own, since lines differ most in those.
   */
  public static Stream<SqlCase> cases() {
    String[] share = System.getProperty("faro.cases", "1/1").split("/", -1);
    int first = Integer.parseInt(share[0]) - 1;
    int step = Integer.parseInt(share[1]);
    List<SqlCase> all = SqlCases.load("acceptance/cases.sql");
    return IntStream.range(0, all.size())
        .filter(i -> i % step == first || all.get(i).tags().contains("spark4"))
        .mapToObj(all::get)
        .filter(Acceptance::existsOnThisLine);
  }

  /**
   * The backends on which a case runs with AQE, or without it. Several backends take turns at the
   * two, so that each runs each case once. With {@code -Dfaro.long}, each runs it both ways.
   */
  public static List<String> backendsFor(SqlCase sqlCase, boolean adaptive, List<String> backends) {
    int turn = sqlCase.name().hashCode() + (adaptive ? 1 : 0);
    return IntStream.range(0, backends.size())
        .filter(i -> backends.size() == 1 || Boolean.getBoolean("faro.long") || (i + turn) % 2 == 0)
        .mapToObj(backends::get)
        .toList();
  }

  public static Result run(SqlCase sqlCase, SparkSession session, boolean adaptive) {
    session.conf().set("spark.sql.adaptive.enabled", adaptive);
    try {
      sqlCase.setup().forEach(session::sql);
      Dataset<Row> query = session.sql(sqlCase.query());
      List<String> rows =
          sqlCase.tags().contains("ordered") ? Rows.inOrder(query) : Rows.sorted(query);
      return new Result(rows, FinalPlan.of(query.queryExecution().executedPlan()));
    } finally {
      session.catalog().clearCache();
      for (Row table : session.sql("SHOW TABLES").collectAsList()) {
        session.sql("DROP TABLE " + table.getString(1));
      }
    }
  }

  private static boolean existsOnThisLine(SqlCase sqlCase) {
    boolean needs41 = List.of("time_of_day", "spatial_payload").contains(sqlCase.name());
    String since = needs41 ? "4.1" : sqlCase.tags().contains("spark4") ? "4.0" : "3.5";
    return Lines.atLeast(since);
  }
}
