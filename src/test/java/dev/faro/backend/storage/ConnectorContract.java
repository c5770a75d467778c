package dev.faro.backend.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.faro.spi.MapAttempt;
import dev.faro.testing.faults.Wait;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkConf;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests what Faro needs of each cloud's real connector, besides carrying frames. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(120)
abstract class ConnectorContract {
  private static final int OBJECT_BYTES = 20 << 20;
  private static final Duration HOUR = Duration.ofHours(1);
  private static final MapAttempt ATTEMPT = new MapAttempt(0, 5);

  ObjectStore store;
  private final byte[] content = new byte[OBJECT_BYTES];
  private FileStatus object;

  abstract Map<String, String> settings() throws IOException;

  /** Returns how many bytes each read request has asked for since the last call. */
  abstract List<Long> takeFetches();

  @BeforeAll
  final void storeAnObject() throws IOException {
    SparkConf conf = new SparkConf(false);
    settings().forEach(conf::set);
    store = new ObjectStore(conf);
    new Random(1).nextBytes(content);
    Path path = new Path(store.root(), "ranges");
    store.put(path, content);
    object = store.status(path);
  }

  @AfterAll
  final void closeStore() throws IOException {
    store.delete(object.getPath());
    store.close();
  }

  /**
   * Connectors treat the start and the end of an object specially. With no prefetch, none can be in
   * flight when ABFS's stream is closed (HADOOP-18521).
   */
  @ParameterizedTest
  @ValueSource(ints = {12, 10_000, 8 << 20})
  void aRangeFetchesAtMostTwiceItsSize(int length) throws IOException {
    for (int position : new int[] {0, 5000, OBJECT_BYTES - length - 100, OBJECT_BYTES - length}) {
      takeFetches();

      ByteBuffer read = store.read(object, position, length);

      assertThat(read).isEqualTo(ByteBuffer.wrap(content, position, length));
      List<Long> fetches = takeFetches();
      assertThat(fetches.stream().mapToLong(bytes -> bytes).sum())
          .as("bytes fetched at %d", position)
          .isBetween((long) length, 2L * length);
      assertThat(fetches).as("fetches at %d", position).hasSize(1);
    }
  }

  /** A read that fails is tried again from the status, and a lost object's map must then rerun. */
  @Test
  void anObjectThatGoesAfterItsStatusWasTakenIsLost() throws IOException {
    Path path = new Path(store.root(), "lost");
    store.put(path, new byte[100]);
    FileStatus lost = store.status(path);
    store.delete(path);

    assertThatThrownBy(() -> store.read(lost, 10, 20))
        .isInstanceOf(IOException.class)
        .matches(failure -> PermanentError.of(failure).isEmpty());
    assertThatThrownBy(() -> store.status(path)).matches(DamagedObjectException::meansLoss);
  }

  @Test
  void aSweepDeletesTheObjectsOfTheDeadAlone() throws Exception {
    Path root = new Path(store.root(), "swept");
    ObjectPaths dead = ObjectPaths.forNewApplication(root, Duration.ZERO);
    ObjectPaths living = ObjectPaths.forNewApplication(root, HOUR);
    for (ObjectPaths application : List.of(dead, living)) {
      store.put(application.lease(), new byte[1]);
      store.put(application.map(0, ATTEMPT), new byte[1]);
    }
    ObjectPaths own = startAfter(store, dead);

    new OrphanSweeper(store, own).run(length -> {});

    assertThat(objectsBelow(root))
        .containsExactlyInAnyOrder(own.lease(), living.lease(), living.map(0, ATTEMPT));
    store.delete(root);
  }

  private List<Path> objectsBelow(Path folder) throws IOException {
    List<Path> objects = new ArrayList<>();
    for (FileStatus entry : store.list(folder)) {
      objects.addAll(entry.isFile() ? List.of(entry.getPath()) : objectsBelow(entry.getPath()));
    }
    return objects;
  }

  /** An application with a later lease, even where the store stamps in whole seconds. */
  static ObjectPaths startAfter(ObjectStore store, ObjectPaths earlier) throws IOException {
    long stamp = store.status(earlier.lease()).getModificationTime();
    ObjectPaths later = ObjectPaths.forNewApplication(earlier.root(), HOUR);
    Wait.until(
        "the store's clock to advance",
        () -> {
          try {
            store.put(later.lease(), new byte[1]);
            return store.status(later.lease()).getModificationTime() > stamp;
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
    return later;
  }
}
