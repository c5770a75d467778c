package dev.faro.differential;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Makes a text as simple as it can be while it still fails. */
final class Shrinker {
  private Shrinker() {}

  static Sql shrink(Sql failing, Predicate<String> fails) {
    Set<String> tried = new HashSet<>();
    Sql before;
    Sql best = failing;
    do {
      before = best;
      List<Sql> steps = best.simpler().toList();
      // After a success, the steps before this place have only just failed. They wait a round.
      for (int i = 0; i < steps.size(); ) {
        String text = steps.get(i).text();
        if (tried.add(text) && fails.test(text)) {
          best = steps.get(i);
          steps = best.simpler().toList();
        } else {
          i++;
        }
      }
    } while (!best.equals(before));
    return best;
  }
}
