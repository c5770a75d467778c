package dev.faro.backend.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.spi.BackendDriver;
import dev.faro.spi.Generation;
import dev.faro.spi.MapAttempt;
import dev.faro.testing.LoggedWarnings;
import dev.faro.testing.TestSpark;
import dev.faro.testing.faults.Wait;
import dev.faro.testing.s3.S3Proxy;
import dev.faro.testing.s3.S3Proxy.Treatment;
import dev.faro.testing.s3.S3Server;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkConf;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The parts of an upload whose executor was killed are billed, and no listing shows them. */
@S3Server.Needed
@Timeout(120)
@Tag("s3")
class S3UploadsTest {
  private static final int PART_BYTES = 5 << 20;
  private static final int MAPS = 16;
  private static final Duration HOUR = Duration.ofHours(1);

  private final S3Server server = S3Server.shared();
  private Map<String, String> ownPath;
  private S3Proxy proxy;
  private ObjectStore store;

  @BeforeEach
  void connect() throws IOException {
    proxy = new S3Proxy(server.port());
    ownPath = Map.of("spark.faro.storage.path", "s3a://shuffle/" + UUID.randomUUID());
    SparkConf conf =
        new SparkConf(false).set("spark.hadoop.fs.s3a.multipart.size", "" + PART_BYTES);
    server.sparkSettings(proxy.port()).forEach(conf::set);
    ownPath.forEach(conf::set);
    store = new ObjectStore(conf);
  }

  @AfterEach
  void disconnect() throws IOException {
    proxy.passAll();
    store.delete(store.root());
    store.close();
    proxy.close();
  }

  @Test
  void theEndOfAnApplicationAbortsItsUploadsAndNoOthers() throws Exception {
    Path others = map(ObjectPaths.forNewApplication(store.root(), HOUR), 0);
    abandonUpload(others);
    try (TestSpark spark = startSpark();
        BackendDriver driver = new StorageBackend().startDriver(spark.context().conf())) {
      abandonUpload(map(register(driver), 3));
      assertThat(uploads()).hasSize(2);
    }
    assertThat(uploads()).containsExactly(others);
  }

  @Test
  void aSweepAbortsTheUploadsOfTheDeadEvenInFoldersWithNoObject() throws Exception {
    ObjectPaths dead = deadApplication();
    ObjectPaths living = ObjectPaths.forNewApplication(store.root(), HOUR);
    store.put(living.lease(), new byte[1]);
    Path table = new Path(store.root(), "table/part-0");
    for (Path object : List.of(map(dead, 0), map(dead, 9), map(living, 0), table)) {
      abandonUpload(object);
    }

    sweepAfter(dead);

    assertThat(uploads()).containsExactlyInAnyOrder(map(living, 0), table);
  }

  @ParameterizedTest
  @EnumSource(names = {"REFUSE", "THROTTLE"})
  void aStoreThatWillNotListUploadsStillLosesTheObjectsAtTheEnd(Treatment answer) throws Exception {
    try (TestSpark spark = startSpark();
        LoggedWarnings log = new LoggedWarnings()) {
      try (BackendDriver driver = new StorageBackend().startDriver(spark.context().conf())) {
        store.put(map(register(driver), 0), new byte[1]);
        proxy.treat(request -> request.listsUploads() ? answer : Treatment.PASS);
      }
      assertThat(log.messages()).singleElement().asString().contains("incomplete uploads");
    }
    assertThat(store.list(store.root())).noneMatch(FileStatus::isFile);
    assertThat(server.objects()).noneMatch(object -> isOurs(object.getPath()));
  }

  @Test
  void aStoreThatRefusesToListUploadsIsStillSwept() throws Exception {
    ObjectPaths dead = deadApplication();
    proxy.treat(request -> request.listsUploads() ? Treatment.REFUSE : Treatment.PASS);

    try (LoggedWarnings log = new LoggedWarnings()) {
      sweepAfter(dead);

      assertThat(log.messages()).singleElement().asString().contains("incomplete uploads");
    }
    assertThat(server.objects())
        .noneMatch(object -> object.getPath().toString().contains(dead.application()));
  }

  /** Writes one part, and then neither closes nor aborts its stream, as a killed executor does. */
  private void abandonUpload(Path object) throws IOException {
    store.create(object).write(new byte[PART_BYTES + 1]);
    Wait.until("the upload to begin", () -> uploads().contains(object));
  }

  private ObjectPaths deadApplication() throws IOException {
    ObjectPaths dead = ObjectPaths.forNewApplication(store.root(), Duration.ZERO);
    store.put(dead.lease(), new byte[1]);
    store.put(map(dead, 1), new byte[1]);
    return dead;
  }

  private void sweepAfter(ObjectPaths dead) throws Exception {
    new OrphanSweeper(store, ConnectorContract.startAfter(store, dead)).run(length -> {});
  }

  private TestSpark startSpark() {
    return TestSpark.start(server.sparkSettings(proxy.port()), ownPath);
  }

  private static ObjectPaths register(BackendDriver driver) {
    return ObjectPaths.of(new Generation(0, 0, MAPS, 1, driver.register(0, MAPS, 1)));
  }

  private static Path map(ObjectPaths application, int index) {
    return application.map(0, new MapAttempt(index, index));
  }

  private List<Path> uploads() {
    return server.incompleteUploads().stream().filter(this::isOurs).toList();
  }

  private boolean isOurs(Path path) {
    return path.toString().startsWith(store.root().toString());
  }
}
