package dev.faro.backend.flight;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.faro.backend.common.PartitionedFile;
import dev.faro.runtime.DriverRuntime;
import dev.faro.spi.Block;
import dev.faro.spi.FrameSource;
import dev.faro.spi.Generation;
import dev.faro.spi.MapAttempt;
import dev.faro.spi.ReadRequest;
import dev.faro.testing.TestSpark;
import dev.faro.testing.faults.FaultSuite;
import dev.faro.testing.faults.HandMadeTask;
import dev.faro.testing.faults.LocalFiles;
import dev.faro.testing.faults.Query;
import dev.faro.testing.faults.Runtimes;
import dev.faro.testing.faults.Wait;
import dev.faro.transport.ReadTimeouts;
import dev.faro.transport.Secret;
import dev.faro.transport.Transport;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.SecurityManager;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.executor.TempShuffleReadMetrics;
import org.apache.spark.scheduler.MapStatus;
import org.apache.spark.storage.BlockManagerId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import scala.Option;

class FlightBackendTest extends FaultSuite {
  private static final String HOST = "127.0.0.1";
  private static final int ROWS = 2000;

  @Override
  protected TestSpark start() {
    return TestSpark.start(
        Map.of("spark.reducer.maxSizeInFlight", "6m", "spark.authenticate", "true"));
  }

  @Test
  void honoursOnlyTheTicketsThatItIssued() throws IOException {
    Query query = Query.shuffle(session("flight"), ROWS, 1, 2);
    query.assertExact("flight", ROWS);
    MapStatus output = query.statuses().get(0);
    OutputReference issued = referenceOf(output);
    assertThat(fetch(issued.port(), issued.ticket(), output.mapId())).isNotEmpty();

    String ofAnotherServer = newFiles().issueTicket(query.shuffleId());
    String ofAnotherShuffle = "7" + issued.ticket().substring(1);
    String path = LocalFiles.of(spark, query.shuffleId()).get(0).getName();
    for (String ticket : List.of(ofAnotherServer, ofAnotherShuffle, path, "")) {
      assertThatThrownBy(() -> fetch(issued.port(), ticket, output.mapId()))
          .hasMessageContaining("UNAUTHORIZED")
          .hasMessageContaining("did not issue the ticket");
    }
  }

  @Test
  void callsEachServerOnceAndOnlyAsManyAsTheBudgetHolds() throws IOException {
    List<FetchRequest> calls = new CopyOnWriteArrayList<>();
    try (Transport transport = new Transport(Secret.random())) {
      int port =
          transport.serve(
              HOST,
              0,
              new SparkConf(),
              (request, wake) -> {
                calls.add(FetchRequest.parse(request));
                return new PartitionRangeStream(Collections.emptyIterator(), 0, 0);
              });
      List<Block> blocks = new ArrayList<>();
      for (int map = 0; map < 15; map++) {
        BlockManagerId executor = BlockManagerId.apply("e" + map % 5, HOST, 1, Option.empty());
        BlockManagerId location = Block.locate(executor, new OutputReference(port, "t").format());
        blocks.add(new Block(location, new MapAttempt(map, map), 3, 100 << 20));
        blocks.add(new Block(location, new MapAttempt(map, map), 4, 100 << 20));
      }
      Generation generation = new Generation(0, 0, 15, 9, Map.of());
      ReadRequest request =
          new ReadRequest(
              generation, 0, 15, blocks, HandMadeTask.context(), new TempShuffleReadMetrics());
      AtomicInteger started = new AtomicInteger();
      try (FrameSource source =
          new FlightSource(
              request,
              spark.context().env(),
              newFiles(),
              () -> {
                started.incrementAndGet();
                return transport;
              })) {
        // A call may hold 2.5 MB, so the budget has room for two.
        for (int expected : List.of(2, 3, 4, 5, 5)) {
          assertThat(source.next().frames().readAllBytes()).isEmpty();
          assertThat(started).hasValue(expected);
        }
        assertThat(source.next()).isNull();
      }
    }
    assertThat(calls)
        .hasSize(5)
        .allMatch(call -> call.outputs().size() == 3)
        .allMatch(call -> call.startPartition() == 3 && call.endPartition() == 5);
  }

  @ParameterizedTest
  @ValueSource(strings = {"deleted", "cut", "flipped"})
  void aDamagedOutputIsComputedAgain(String damage) throws IOException {
    Query query = Query.shuffle(session("flight"), ROWS, 3, 4);
    query.assertExact("flight", ROWS);
    File victim = LocalFiles.of(spark, query.shuffleId()).get(1);
    try (RandomAccessFile file = new RandomAccessFile(victim, "rw")) {
      switch (damage) {
        case "deleted" -> Files.delete(victim.toPath());
        case "cut" -> file.setLength(file.length() / 2);
        default -> {
          int first = file.read();
          file.seek(0);
          file.write(first ^ 1);
        }
      }
    }
    query.assertExact("flight", ROWS);
    assertThat(log.fetchFailures()).anyMatch(why -> why.contains("flight backend"));
    assertThat(log.runsOf(query.shuffleId())).isEqualTo(2);
  }

  @Test
  void declinesWhenExecutorsWithOutputMayBeReleased() {
    SparkConf conf =
        new SparkConf(false).setMaster("yarn").set("spark.dynamicAllocation.enabled", "true");
    assertThat(new FlightBackend().objection(conf)).isEmpty();
    conf.set("spark.shuffle.service.enabled", "true");
    assertThat(new FlightBackend().objection(conf).orElseThrow()).contains("dynamic allocation");
  }

  @Test
  void theSecretIsInNoSettingOrDescription() {
    Query query = Query.shuffle(session("flight"), ROWS, 1, 2);
    query.assertExact("flight", ROWS);

    assertThat(
            List.of(
                spark.context().conf().toDebugString(),
                query.plan().text(),
                query.statuses().get(0).location().toString(),
                new Generation(0, 0, 1, 1, properties()).toString()))
        .noneMatch(text -> text.contains(travellingSecret()));
  }

  @Test
  void underAuthenticationWhatTravelsWithTasksOpensNoServer() throws IOException {
    Query query = Query.shuffle(session("flight"), ROWS, 1, 2);
    query.assertExact("flight", ROWS);
    MapStatus output = query.statuses().get(0);
    OutputReference issued = referenceOf(output);

    assertThat(fetch(issued.port(), issued.ticket(), output.mapId())).isNotEmpty();
    assertThatThrownBy(
            () ->
                fetch(
                    Secret.derive(
                        travellingSecret(),
                        new SecurityManager(new SparkConf(), Option.empty(), null)),
                    issued.port(),
                    issued.ticket(),
                    output.mapId()))
        .hasMessageContaining("UNAUTHENTICATED");
  }

  static OutputReference referenceOf(MapStatus output) {
    return OutputReference.of(
        new Block(output.location(), new MapAttempt(0, output.mapId()), 0, 1));
  }

  private MapOutputFiles newFiles() {
    return new MapOutputFiles(PartitionedFile.resolver(spark.context().env()));
  }

  private static byte[] fetch(int port, String ticket, long output) throws IOException {
    return fetch(
        Secret.derive(travellingSecret(), SparkEnv.get().securityManager()), port, ticket, output);
  }

  private static String travellingSecret() {
    return properties().get(FlightBackend.SECRET);
  }

  private static Map<String, String> properties() {
    DriverRuntime runtime = Runtimes.driver();
    return runtime.backends().named("flight").properties(runtime.conf());
  }

  private static byte[] fetch(Secret secret, int port, String ticket, long output)
      throws IOException {
    byte[] request = new FetchRequest(ticket, 0, 2, List.of(output)).toBytes();
    Duration timeout = Wait.DEADLINE;
    try (Transport transport = new Transport(secret);
        InputStream reply =
            transport.download(HOST, port, request, new ReadTimeouts(timeout, () -> false))) {
      return reply.readAllBytes();
    }
  }
}
