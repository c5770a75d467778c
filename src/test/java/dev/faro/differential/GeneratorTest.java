package dev.faro.differential;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class GeneratorTest {
  @Test
  void aSeedGivesOneCase() {
    assertThat(Generator.draw(7).text())
        .isEqualTo(Generator.draw(7).text())
        .isNotEqualTo(Generator.draw(8).text());
  }

  @Test
  void drawsEverySourceAndShape() {
    List<String> cases =
        LongStream.range(0, 1000).mapToObj(seed -> Generator.draw(seed).text()).toList();

    assertThat(
            List.of(
                "TEMP VIEW",
                "CACHE TABLE",
                "USING parquet",
                "USING orc",
                "BUCKETS",
                "PARTITIONED BY",
                "point(",
                "REPARTITION(",
                "REPARTITION_BY_RANGE",
                "REBALANCE",
                "DISTRIBUTE BY",
                "GROUP BY",
                " OVER (",
                "FULL JOIN",
                "ANTI JOIN",
                "UNION ALL",
                "EXCEPT",
                "EXISTS (",
                "LIMIT"))
        .allSatisfy(words -> assertThat(cases).as(words).anyMatch(text -> text.contains(words)));
  }

  @Test
  void shrinkingKeepsOnlyWhatTheFailureNeeds() {
    Sql scan =
        Relation.select(
            "SELECT ? FROM range(?)",
            Sql.list(List.of(Sql.of("a"), Sql.of("bad"), Sql.of("c"))),
            new Sql.Count(300));
    Sql query = Relation.select("SELECT * FROM (?) JOIN (?)", Relation.select("SELECT 1"), scan);

    Sql simplest = Shrinker.shrink(query, text -> text.matches(".*bad.*range.\\d{2,}.*"));

    assertThat(simplest.text()).isEqualTo("SELECT bad FROM range(10)");
  }
}
