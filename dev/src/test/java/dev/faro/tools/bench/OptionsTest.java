package dev.faro.tools.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.faro.shim.SparkLine;
import dev.faro.tools.Options;
import dev.faro.tools.ToolException;
import dev.faro.tools.race.Contender;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OptionsTest {
  private static Options parse(String line) {
    return new Options(line.split(" "), "--runs", "--scale", "--conf", "--contenders");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--rnus 3 | unknown option '--rnus'",
        "--runs | --runs needs a value",
        "--runs --scale 1 | --runs needs a value",
        "--runs 0 | at least 1",
        "--runs 1 --runs 2 | more than once",
        "--scale NaN | give a number",
        "--scale 0 | at least 0.001",
        "--conf spark.faro.strict | KEY=VALUE",
        "--contenders srot | choose from sort,",
        "--contenders faro-uniffle | set UNIFFLE_HOME",
        "--contenders sort --conf spark.a=b | Faro contenders only"
      })
  void explainsBadInput(String line, String message) {
    assertThatThrownBy(
            () -> {
              Options options = parse(line);
              options.count("--runs", 1, 3);
              options.scale("--scale", 1);
              Bench.chooseContenders(options, false, false);
            })
        .isInstanceOf(ToolException.class)
        .hasMessageContaining(message);
  }

  @Test
  void saysWhatCelebornLacks() {
    assertThatThrownBy(() -> Bench.chooseContenders(parse("--contenders celeborn"), false, false))
        .hasMessageContaining(
            SparkLine.NAME.equals("3.5") ? "celeborn needs a cluster" : "celeborn needs Spark 3.5");
  }

  @Test
  void settingsReachOnlyFaro() {
    List<Contender> chosen = Bench.chooseContenders(parse("--conf=spark.a=b=c"), false, false);
    assertThat(chosen)
        .extracting(Contender::name)
        .contains("sort", "sort-zstd", "sort-encrypted", "faro-local", "faro-sealed", "faro-flight")
        .doesNotContain("celeborn", "faro-celeborn", "uniffle", "faro-uniffle");
    assertThat(chosen.stream().anyMatch(Contender::isComet))
        .isEqualTo(SparkLine.NAME.equals("4.1"));
    assertThat(chosen)
        .allSatisfy(
            each ->
                assertThat(each.settings().get("spark.a")).isEqualTo(each.isFaro() ? "b=c" : null));
  }
}
