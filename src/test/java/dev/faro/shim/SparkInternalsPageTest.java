package dev.faro.shim;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** {@code dev/patch-releases} runs the tests that the page names, and would miss a renamed one. */
class SparkInternalsPageTest {
  private static final Pattern TEST = Pattern.compile("\\| `(\\w+(?:Test|IT))(?:#(\\w+))?` \\|$");

  @Test
  void eachBehaviourNamesATestThatExists() throws IOException {
    List<String> rows =
        Files.readAllLines(Path.of("docs/spark-internals.md")).stream()
            .filter(line -> line.startsWith("| ") && !line.endsWith("| Test |"))
            .toList();
    List<Path> sources;
    try (Stream<Path> files = Files.walk(Path.of("src/test"))) {
      sources = files.toList();
    }

    assertThat(rows).isNotEmpty();
    for (String row : rows) {
      Matcher named = TEST.matcher(row);
      assertThat(named.find()).as(row).isTrue();
      assertThat(sources)
          .as(row)
          .filteredOn(source -> source.endsWith(named.group(1) + ".java"))
          .singleElement()
          .satisfies(
              source ->
                  assertThat(source)
                      .content()
                      .contains(named.group(2) == null ? "@" : "void " + named.group(2) + "("));
    }
  }
}
