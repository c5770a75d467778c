package dev.faro.differential;

import dev.faro.differential.Verdict.Kind;
import dev.faro.testing.SqlCases.SqlCase;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Looks for a query that Faro answers otherwise than Spark's shuffle does. */
public final class Search implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Search.class);

  private final Judge judge = new Judge();
  private final Map<Kind, Integer> counts = new EnumMap<>(Kind.class);

  /** Tries one seed's case. A difference is returned as the simplest case that still shows it. */
  public Optional<String> trySeed(long seed) {
    String name = "seed_" + seed;
    Sql drawn = Generator.draw(seed);
    Verdict verdict = count(SqlCase.of(name, Set.of(), drawn.text()));
    if (!verdict.kind().isDifference()) {
      return Optional.empty();
    }
    Verdict[] last = {verdict};
    Sql simplest =
        Shrinker.shrink(
            drawn,
            script -> {
              Verdict now = judge.judge(SqlCase.of(name, Set.of(), script));
              last[0] = now.kind() == verdict.kind() ? now : last[0];
              return now.kind() == verdict.kind();
            });
    return Optional.of(heading(name, last[0]) + simplest.text() + "\n");
  }

  /** Tries a case as it is written, and describes its difference. */
  public Optional<String> tryCase(SqlCase sqlCase) {
    Verdict verdict = count(sqlCase);
    boolean compared = verdict.kind() == Kind.SAME_ROWS || verdict.kind() == Kind.SAME_PARTITIONS;
    return compared ? Optional.empty() : Optional.of(heading(sqlCase.name(), verdict));
  }

  /** The cases in which Faro carried an exchange, and gave Spark's rows. */
  public int agreed() {
    return counted(Kind.SAME_ROWS) + counted(Kind.SAME_PARTITIONS);
  }

  int counted(Kind kind) {
    return counts.getOrDefault(kind, 0);
  }

  public String summary() {
    int differing =
        counts.keySet().stream().filter(Kind::isDifference).mapToInt(this::counted).sum();
    return "%d queries agree (%d also compared by partition) and %d differ; not counted are %d with no exchange and %d that fail in Spark itself; acted on by %s"
        .formatted(
            agreed(),
            counted(Kind.SAME_PARTITIONS),
            differing,
            counted(Kind.NO_EXCHANGE),
            counted(Kind.INVALID),
            judge.queriesActedOn());
  }

  @Override
  public void close() {
    judge.close();
  }

  private Verdict count(SqlCase sqlCase) {
    Verdict verdict = judge.judge(sqlCase);
    counts.merge(verdict.kind(), 1, Integer::sum);
    if (verdict.kind() == Kind.INVALID) {
      LOG.info("{} fails without Faro: {}", sqlCase.name(), verdict.detail());
    }
    return verdict;
  }

  private static String heading(String name, Verdict verdict) {
    return "-- case: %s\n-- %s: %s\n".formatted(name, verdict.kind(), verdict.detail());
  }
}
