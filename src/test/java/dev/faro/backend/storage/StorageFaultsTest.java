package dev.faro.backend.storage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.faro.delivery.GenerationAddress;
import dev.faro.testing.Directories;
import dev.faro.testing.Shuffles;
import dev.faro.testing.StoragePaths;
import dev.faro.testing.TestSpark;
import dev.faro.testing.faults.FaultSuite;
import dev.faro.testing.faults.Query;
import dev.faro.testing.faults.Runtimes;
import dev.faro.testing.faults.Wait;
import dev.faro.testing.ui.Browser;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.scheduler.MapStatus;
import org.jsoup.nodes.Document;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import scala.concurrent.Await;

/**
 * Tests recovery from lost and corrupt objects in a folder, with and without compaction. Frames are
 * encrypted.
 */
class StorageFaultsTest extends FaultSuite {
  private static final String BACKEND = "storage";
  private static final int ROWS = 8000;

  /** This is too few to be compacted. */
  private static final int FEW = 8;

  private static final int MANY_MAPS = 130;
  private static final int MANY_PARTITIONS = 77;

  private final Path folder = Directories.createTemporary("storage-");

  enum Harm {
    DELETE,
    CUT,
    FLIP_FRAME,
    FLIP_INDEX;

    void apply(File object) throws IOException {
      byte[] bytes = Files.readAllBytes(object.toPath());
      bytes[this == FLIP_INDEX ? bytes.length - 9 : 100] ^= 1;
      if (this == DELETE) {
        Files.delete(object.toPath());
      } else {
        Files.write(object.toPath(), this == CUT ? Arrays.copyOf(bytes, 99) : bytes);
      }
    }
  }

  @Override
  protected TestSpark start() {
    return TestSpark.start(
        StoragePaths.inFolder(folder),
        Map.of(
            "spark.io.encryption.enabled",
            "true",
            "spark.faro.compression.codec",
            "none",
            "spark.ui.enabled",
            "true",
            "spark.ui.port",
            "0"));
  }

  /** The application has stopped by now. */
  @Override
  protected void stopCluster() {
    assertThat(folder).isEmptyDirectory();
  }

  @ParameterizedTest
  @EnumSource(Harm.class)
  void aLostObjectCostsItsOwnMapAlone(Harm harm) throws Exception {
    Query query = written(FEW, 4);
    List<Long> before = attempts(query);
    harm.apply(objectOf(before.get(5)));

    query.assertExact(BACKEND, ROWS);

    assertThat(rerunMaps(before, query)).containsExactly(5);
    assertThat(log.runsOf(query.shuffleId())).isEqualTo(2);
  }

  @Test
  void manyLostObjectsCostOneRerun() throws Exception {
    Query query = written(FEW, 1);
    List<Long> before = attempts(query);
    for (int map = 1; map < FEW; map++) {
      (map % 2 == 0 ? Harm.DELETE : Harm.CUT).apply(objectOf(before.get(map)));
    }

    query.assertExact(BACKEND, ROWS);

    assertThat(rerunMaps(before, query)).containsExactly(1, 2, 3, 4, 5, 6, 7);
    assertThat(log.runsOf(query.shuffleId())).isEqualTo(2);
  }

  @Test
  void manySmallRangesAreCompactedAndTheTabCountsTheRequests() throws Exception {
    Query query = written(MANY_MAPS, MANY_PARTITIONS);
    query.assertExact(BACKEND, ROWS);

    assertThat(log.failures()).isEmpty();
    assertThat(compacted(query)).hasSize(2);
    String tab = "http://127.0.0.1:" + spark.context().ui().get().boundPort() + "/faro/";
    JsonNode requests = Browser.json(tab + "json/").at("/exchanges/0/requests");
    assertThat(requests.get("puts").asInt()).isEqualTo(MANY_MAPS + 2);
    assertThat(requests.get("bytesPut").asLong())
        .isEqualTo(objects(query).mapToLong(File::length).sum());
    assertThat(requests.get("gets").asInt())
        .as("three for each map, and a few")
        .isBetween(3 * MANY_MAPS, 3 * MANY_MAPS + 2 * MANY_PARTITIONS);
    Document page = Browser.hasChromium() ? Browser.render(tab, "storage") : Browser.page(tab);
    assertThat(page.select("#faro-exchanges").text()).contains("storage, sealed", "132 PUTs");
    assertThat(objects(query))
        .noneMatch(
            object ->
                org.assertj.core.util.Files.contentOf(object, ISO_8859_1)
                    .contains(Query.textOf("0")));

    // Only the compacted objects are read from now on.
    for (long attempt : attempts(query)) {
      Harm.DELETE.apply(objectOf(attempt));
    }
    readAfresh(query);
    assertThat(log.failures()).isEmpty();

    Shuffles.cleanAll(spark.context());
    Wait.until(
        "the objects to go",
        () ->
            Directories.filesBelow(folder.toFile())
                .allMatch(file -> file.getName().startsWith("lease-")));
  }

  @Test
  void aLostCompactedObjectCostsNothing() throws Exception {
    Query query = written(MANY_MAPS, MANY_PARTITIONS);
    query.assertExact(BACKEND, ROWS);
    File largest = Collections.max(compacted(query), Comparator.comparingLong(File::length));
    byte[] intact = Files.readAllBytes(largest.toPath());

    for (Harm harm : List.of(Harm.FLIP_FRAME, Harm.DELETE)) {
      Files.write(largest.toPath(), intact);
      harm.apply(largest);
      readAfresh(query);
    }
    assertThat(log.failures()).isEmpty();
  }

  @Test
  void damageIsNotCompactedAndIsBlamedOnItsOwnMap() throws Exception {
    Query query = written(MANY_MAPS, MANY_PARTITIONS);
    List<Long> before = attempts(query);
    Harm.FLIP_FRAME.apply(objectOf(before.get(129)));

    query.assertExact(BACKEND, ROWS);

    assertThat(compacted(query)).hasSize(1);
    assertThat(rerunMaps(before, query)).containsExactly(129);
  }

  @Test
  void aMapThatRanAgainIsNotReadFromAnEarlierCompaction() throws Exception {
    Query query = written(MANY_MAPS, MANY_PARTITIONS);
    query.assertExact(BACKEND, ROWS);
    var tracker = (MapOutputTrackerMaster) spark.context().env().mapOutputTracker();
    tracker.unregisterMapOutput(query.shuffleId(), 129, query.statuses().get(129).location());

    query.assertExact(BACKEND, ROWS);

    assertThat(log.failures()).isEmpty();
  }

  private Query written(int maps, int partitions) throws Exception {
    Query query = Query.shuffle(session(BACKEND), ROWS, maps, partitions);
    Await.result(
        query.exchange().mapOutputStatisticsFuture(), scala.concurrent.duration.Duration.Inf());
    return query;
  }

  private void readAfresh(Query query) {
    Runtimes.commits(BACKEND).backend().forget(generationOf(query));
    query.assertExact(BACKEND, ROWS);
  }

  private static int generationOf(Query query) {
    return GenerationAddress.idOf(query.statuses().get(0).location());
  }

  private static List<Long> attempts(Query query) {
    return query.statuses().stream().map(MapStatus::mapId).toList();
  }

  private static List<Integer> rerunMaps(List<Long> before, Query query) {
    List<Long> after = attempts(query);
    return IntStream.range(0, before.size())
        .filter(map -> !before.get(map).equals(after.get(map)))
        .boxed()
        .toList();
  }

  private File objectOf(long attempt) {
    return Directories.filesBelow(folder.toFile())
        .filter(file -> file.getName().equals("map-" + attempt))
        .findAny()
        .orElseThrow();
  }

  private Stream<File> objects(Query query) {
    String generation = "" + generationOf(query);
    return Directories.filesBelow(folder.toFile())
        .filter(file -> file.getParentFile().getName().equals(generation));
  }

  private List<File> compacted(Query query) {
    return objects(query).filter(file -> file.getName().startsWith("merged-")).toList();
  }
}
