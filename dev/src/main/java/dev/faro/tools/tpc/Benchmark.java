package dev.faro.tools.tpc;

import dev.faro.tools.Tool;
import dev.faro.tools.data.TableStore;
import dev.faro.tools.data.TpcdsTables;
import dev.faro.tools.data.TpchTables;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A TPC benchmark: its queries and its tables. */
public enum Benchmark {
  H("h", 22, Set.of()),
  DS("ds", 99, Set.of(14, 23, 24, 39));

  final String prefix;
  private final int templates;

  @SuppressWarnings("ImmutableEnumChecker") // Set.of is immutable.
  private final Set<Integer> inTwoParts;

  Benchmark(String prefix, int templates, Set<Integer> inTwoParts) {
    this.prefix = prefix;
    this.templates = templates;
    this.inTwoParts = inTwoParts;
  }

  public Stream<Query> queries() {
    return IntStream.rangeClosed(1, templates)
        .boxed()
        .flatMap(n -> inTwoParts.contains(n) ? Stream.of(n + "a", n + "b") : Stream.of("" + n))
        .map(number -> new Query(this, number));
  }

  List<String> tables() {
    return this == H ? TpchTables.NAMES : TpcdsTables.NAMES;
  }

  Path ensureData(Tool tool, double scale) throws IOException {
    return this == H ? TableStore.ensure(tool, scale, tables()) : TpcdsTables.ensure(tool, scale);
  }
}
