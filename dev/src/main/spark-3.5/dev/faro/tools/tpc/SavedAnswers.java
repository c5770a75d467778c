package dev.faro.tools.tpc;

import dev.faro.tools.JarDigest;
import dev.faro.tools.JsonFiles;
import dev.faro.tools.Workspace;
import dev.faro.tools.data.TableStore;
import dev.faro.tools.race.Ranking;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.package$;

/** Answers kept between runs. Faro's hold only for a jar of the same content. */
record SavedAnswers(Path directory) {
  static SavedAnswers stock(double scale) {
    return new SavedAnswers(root(scale).resolve("stock"));
  }

  static SavedAnswers faro(double scale, String backend) throws IOException {
    return new SavedAnswers(root(scale).resolve("faro-" + JarDigest.ofFaro() + "-" + backend));
  }

  Optional<Outcome> outcome(Query query) {
    return JsonFiles.read(file(query, ""), Outcome.class);
  }

  void save(Query query, Outcome outcome) {
    JsonFiles.write(file(query, ""), outcome);
  }

  Ranking ranking(Query query, Supplier<Ranking> compute) {
    Path file = file(query, "-ranking");
    Ranking ranking = JsonFiles.read(file, Ranking.class).orElseGet(compute);
    JsonFiles.write(file, ranking);
    return ranking;
  }

  private Path file(Query query, String suffix) {
    return directory.resolve(query.name() + suffix + ".json");
  }

  private static Path root(double scale) {
    return Workspace.DEV
        .resolve("tpc")
        .resolve(package$.MODULE$.SPARK_VERSION())
        .resolve(TableStore.label(scale));
  }
}
