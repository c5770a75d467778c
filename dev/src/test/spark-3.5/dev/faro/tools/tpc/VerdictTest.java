package dev.faro.tools.tpc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.testing.FinalPlan;
import dev.faro.testing.RowDigest;
import dev.faro.tools.race.Ranking;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class VerdictTest {
  private static final FinalPlan CARRIED = new FinalPlan("", 1, List.of("local"));

  // Rows 2, 3 and 4 tie, and a LIMIT 3 cuts through them.
  private static final List<RowDigest> STOCK = rows(1, 2, 3);
  private static final Ranking RANKING = Ranking.group(rows(1, 2, 3, 4, 5), rows(7, 8, 8, 8, 9), 3);

  @Test
  void onlyRowsThatTieMayTradePlaces() {
    assertThat(verdict(STOCK, rows(1, 2, 3), CARRIED)).isEqualTo(Verdict.EQUAL);
    assertThat(verdict(STOCK, rows(1, 4, 2), CARRIED)).isEqualTo(Verdict.TIED);
    for (var wrong :
        List.of(rows(2, 1, 3), rows(1, 2, 5), rows(1, 2, 2), rows(1, 2), rows(1, 2, 3, 4))) {
      assertThat(verdict(STOCK, wrong, CARRIED)).as("%s", wrong).isEqualTo(Verdict.DIFFERENT);
    }
  }

  @Test
  void floatsMayDifferOnlyByRounding() {
    assertThat(verdict(sum(1), sum(1 + 1e-12), CARRIED)).isEqualTo(Verdict.ROUNDED);
    assertThat(verdict(sum(1), sum(1 + 1e-6), CARRIED)).isEqualTo(Verdict.DIFFERENT);
  }

  @Test
  void anEqualAnswerIsNotEnoughUnlessTheBackendCarriedEveryExchange() {
    for (var backends : List.of(List.of("local"), List.of("local", "celeborn"))) {
      assertThat(verdict(STOCK, STOCK, new FinalPlan("", 2, backends)))
          .isEqualTo(Verdict.NOT_CARRIED);
    }
  }

  private static Verdict verdict(List<RowDigest> stock, List<RowDigest> faro, FinalPlan plan) {
    Ranking ranking = stock.equals(STOCK) ? RANKING : new Ranking(List.of(stock));
    return Verdict.of(new Outcome(stock, plan), new Outcome(faro, plan), "local", () -> ranking);
  }

  private static List<RowDigest> rows(long... hashes) {
    return LongStream.of(hashes).mapToObj(hash -> new RowDigest(hash, List.of())).toList();
  }

  private static List<RowDigest> sum(double value) {
    return List.of(new RowDigest(0, List.of(value)));
  }
}
