package dev.faro.tools.demo;

import static dev.faro.tools.ToolException.badInput;

import dev.faro.testing.FinalPlan;
import dev.faro.testing.SqlCases.SqlCase;
import dev.faro.tools.CelebornEndpoint;
import dev.faro.tools.Options;
import dev.faro.tools.Tool;
import dev.faro.tools.Workspace;
import dev.faro.tools.data.ParquetTables;
import dev.faro.tools.data.TableStore;
import dev.faro.tools.data.TpchTables;
import dev.faro.tools.race.Contender;
import dev.faro.tools.race.ContenderProcess;
import dev.faro.tools.race.Race;
import dev.faro.tools.race.ResultTable;
import dev.faro.tools.race.WorkloadResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** {@code dev/demo}: one query under Spark's sort shuffle and under Faro. */
final class Demo {
  private static final double DEFAULT_SCALE = 0.2;
  private static final int WARMUPS = 2;
  private static final int RUNS = 3;

  // Tables this small would be broadcast, and then the join would shuffle nothing.
  private static final String REVENUE_QUERY =
      """
      SET spark.sql.autoBroadcastJoinThreshold=-1;
      SELECT o_orderpriority, l_shipmode, year(l_shipdate) AS ship_year, count(*) AS items,
        sum(l_extendedprice * (1 - l_discount)) AS revenue
      FROM lineitem JOIN orders ON l_orderkey = o_orderkey
      GROUP BY 1, 2, 3;
      """;

  private Demo() {}

  public static void main(String[] arguments) {
    Tool.run(
        "demo",
        tool -> run(tool, new Options(arguments, "--scale", "--sql", "--data", "--celeborn")));
  }

  private static void run(Tool tool, Options options) throws IOException {
    Optional<Path> sqlFile = options.path("--sql");
    SqlCase query = sqlFile.map(Demo::read).orElse(SqlCase.of("revenue", Set.of(), REVENUE_QUERY));
    Contender faroContender =
        options
            .text("--celeborn")
            .map(CelebornEndpoint::requireReachable)
            .map(Contender.FARO_CELEBORN::pushingTo)
            .orElse(Contender.FARO_LOCAL);
    Map<String, String> tables = ParquetTables.find(dataDirectory(tool, options));

    tool.progress("Starting one Spark with the sort shuffle and one with Faro");
    ContenderProcess sort = new ContenderProcess(tool, Contender.SORT);
    ContenderProcess faro = new ContenderProcess(tool, faroContender);
    sort.start(tables, Optional.empty()).forEach(tool::progress);
    faro.start(tables, Optional.empty());

    // A user's query may rightly have nothing for Faro to carry; the summary then says so.
    boolean mustCarry = sqlFile.isEmpty() || faroContender.needsCeleborn();
    Map<ContenderProcess, FinalPlan> plans = new HashMap<>();
    WorkloadResult result =
        new Race(tool, List.of(sort, faro), WARMUPS, RUNS)
            .run(
                query,
                (process, plan) -> {
                  plans.put(process, plan);
                  if (mustCarry) {
                    process.requireCarried(plan);
                  }
                });

    System.out.printf("%n%s%n%nFaro's final plan:%n%s%n", query.query(), plans.get(faro).text());
    System.out.println(ResultTable.format(result));
    System.out.println(result.carried());
    System.out.println(result.answerCheck());
  }

  private static Path dataDirectory(Tool tool, Options options) throws IOException {
    Optional<Path> data = options.path("--data");
    if (data.isEmpty()) {
      return TableStore.ensure(tool, options.scale("--scale", DEFAULT_SCALE), TpchTables.NAMES);
    }
    if (options.text("--sql").isEmpty()) {
      throw badInput("--data has no query to run; add --sql FILE");
    }
    if (options.text("--scale").isPresent()) {
      throw badInput("--scale sizes generated tables, which --data replaces; remove one of them");
    }
    return data.get();
  }

  private static SqlCase read(Path file) {
    try {
      // Some editors begin a file with a byte order mark, which Spark's parser rejects.
      String script = Workspace.readText(file);
      return SqlCase.of(file.getFileName().toString(), Set.of(), script);
    } catch (IOException e) {
      String problem = Files.exists(file) ? " cannot be read as UTF-8 text" : " does not exist";
      throw badInput(file + problem + "; give --sql a file that holds a query");
    } catch (IllegalArgumentException e) {
      throw badInput(e.getMessage() + "; correct " + file);
    }
  }
}
