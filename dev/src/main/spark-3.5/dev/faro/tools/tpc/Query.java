package dev.faro.tools.tpc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.faro.tools.ToolException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.Stream;

/** A TPC query. Its text is in Spark's sql test jar. */
record Query(Benchmark benchmark, String number) {
  static final List<Query> ALL = Stream.of(Benchmark.values()).flatMap(Benchmark::queries).toList();

  String name() {
    return benchmark.prefix + number;
  }

  String text() {
    String resource = "tpc%s/q%s.sql".formatted(benchmark.prefix, number);
    try (InputStream content = ClassLoader.getSystemResourceAsStream(resource)) {
      if (content == null) {
        throw ToolException.failed(resource + " is not on the class path; start this as dev/tpc");
      }
      return new String(content.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
