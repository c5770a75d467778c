package dev.faro.tools.tpc;

import dev.faro.tools.SparkTestJar;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;

/** A TPC query. Its text is in Spark's sql test jar. */
public record Query(Benchmark benchmark, String number) {
  static final List<Query> ALL = Stream.of(Benchmark.values()).flatMap(Benchmark::queries).toList();

  String name() {
    return benchmark.prefix + number;
  }

  public String text(SparkTestJar jar) throws IOException {
    return jar.text("tpc%s/q%s.sql".formatted(benchmark.prefix, number));
  }
}
