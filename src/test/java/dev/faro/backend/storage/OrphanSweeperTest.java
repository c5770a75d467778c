package dev.faro.backend.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.faro.spi.MapAttempt;
import dev.faro.testing.Directories;
import dev.faro.testing.LoggedWarnings;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.security.AccessControlException;
import org.apache.spark.SparkConf;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(StandInFileSystem.Reset.class)
class OrphanSweeperTest {
  private static final Duration HOUR = Duration.ofHours(1);

  /** The store's clock, which is years from this machine's. */
  private static final long NOW = Duration.ofDays(10_000).toMillis();

  @TempDir Path folder;
  private ObjectStore store;
  private ObjectPaths own;
  private final List<Duration> pauses = new ArrayList<>();

  @BeforeEach
  void startSweeper() throws IOException {
    store = new ObjectStore(new SparkConf(false).set("spark.faro.storage.path", folder.toString()));
    own = application(Duration.ofSeconds(10), Duration.ZERO);
  }

  @AfterEach
  void closeStore() {
    store.close();
  }

  @Test
  void deletesTheDeadAndKeepsTheLiving() throws Exception {
    ObjectPaths living = application(HOUR, HOUR.minusMinutes(1));
    List<String> kept = names();
    ObjectPaths dead = application(HOUR, HOUR.plusMinutes(1));

    new OrphanSweeper(store, own).run(pauses::add);

    assertThat(names())
        .isEqualTo(kept)
        .anyMatch(name -> name.contains(living.application()))
        .noneMatch(name -> name.contains(dead.application()));
    assertThat(pauses).containsExactly(Duration.ofSeconds(30));
  }

  @Test
  void aLivingApplicationWhoseStampsAreDaysBehindIsKept() throws Exception {
    ObjectPaths behind = application(HOUR, Duration.ofDays(3));
    List<String> kept = names();

    new OrphanSweeper(store, own)
        .run(length -> write(behind.lease(), Duration.ofDays(3).minus(length)));

    assertThat(names()).isEqualTo(kept);
  }

  @Test
  void objectsWithoutALeaseGoOnceTheyAreOld() throws Exception {
    ObjectPaths recent = application(HOUR, Duration.ZERO);
    store.delete(recent.lease());
    write(recent.compacted(0, 1, 9), Duration.ofMinutes(1));
    List<String> kept = names();
    store.delete(application(HOUR, Duration.ZERO).lease());

    new OrphanSweeper(store, own).run(pauses::add);

    assertThat(names()).isEqualTo(kept);
  }

  @Test
  void whatFaroDidNotWriteStays() throws Exception {
    ObjectPaths dead = application(HOUR, Duration.ofDays(3));
    var generation = dead.folder(0, 0);
    for (var foreign :
        List.of(
            store.root().suffix("/lease-faro-notes"),
            store.root().suffix("/0-table/0/map-1"),
            generation.suffix("/notes"),
            generation.suffix("-copy/map-1"))) {
      write(foreign, Duration.ofDays(9));
    }

    new OrphanSweeper(store, own).run(pauses::add);

    assertThat(
            Directories.filesBelow(folder.toFile())
                .filter(file -> !file.getPath().contains(own.application()))
                .map(File::getName))
        .containsExactlyInAnyOrder("lease-faro-notes", "map-1", "notes", "map-1");
  }

  @Test
  void aLeaseThatIsWeeksOldIsSweptWithoutAWait() throws Exception {
    List<String> kept = names();
    application(HOUR, Duration.ofDays(8));

    new OrphanSweeper(store, own).run(pauses::add);

    assertThat(names()).isEqualTo(kept);
    assertThat(pauses).isEmpty();
  }

  @Test
  void whereTheStoreStampsObjectsAShortJobSweepsWhatIsHoursOld() throws Exception {
    useStandIn();
    ObjectPaths doubtful = application(HOUR, HOUR.plusMinutes(1));
    List<String> kept = names();
    application(HOUR, Duration.ofHours(3));

    assertThatThrownBy(
            () ->
                new OrphanSweeper(store, own)
                    .run(
                        length -> {
                          throw new InterruptedException("The job has ended");
                        }))
        .isInstanceOf(InterruptedException.class);

    assertThat(names()).isEqualTo(kept).anyMatch(name -> name.contains(doubtful.application()));
  }

  @Test
  void anotherUsersDeadApplicationsStayWholeAndAreReported() throws Exception {
    useStandIn();
    ObjectPaths leased = application(HOUR, Duration.ofDays(3));
    ObjectPaths unleased = application(HOUR, Duration.ofDays(3));
    store.delete(unleased.lease());
    StandInFileSystem.FOREIGN_NAMES.addAll(List.of(leased.application(), unleased.application()));
    List<String> kept = names();
    application(HOUR, Duration.ofDays(3));
    StandInFileSystem.hook =
        (request, path) -> {
          if (request == StandInFileSystem.Request.LIST
              && path.toString().contains(unleased.application())) {
            throw new AccessControlException("Permission denied");
          }
        };

    try (LoggedWarnings log = new LoggedWarnings()) {
      new OrphanSweeper(store, own).run(pauses::add);

      assertThat(names()).isEqualTo(kept);
      assertThat(log.messages()).singleElement().asString().contains("other users", "bob");
    }
  }

  @Test
  void anApplicationThatCannotBeSweptIsReportedAndStopsNoOther() throws Exception {
    useStandIn();
    ObjectPaths unreadable = application(HOUR, Duration.ofDays(3));
    store.delete(unreadable.lease());
    List<String> kept = names();
    application(HOUR, Duration.ofDays(3));
    StandInFileSystem.hook =
        (request, path) -> {
          if (path.getParent().toString().contains(unreadable.application())) {
            throw new IOException("staged");
          }
        };

    try (LoggedWarnings log = new LoggedWarnings()) {
      new OrphanSweeper(store, own).run(pauses::add);

      assertThat(names()).isEqualTo(kept);
      assertThat(log.messages())
          .singleElement()
          .asString()
          .contains(unreadable.application(), "staged");
    }
  }

  private void useStandIn() throws IOException {
    SparkConf conf = new SparkConf(false);
    StandInFileSystem.sparkSettings(folder).forEach(conf::set);
    store.close();
    store = new ObjectStore(conf);
    own = new ObjectPaths(store.root(), own.application());
  }

  /** With a lease of this age, and objects that are far older. */
  private ObjectPaths application(Duration leaseTime, Duration age) {
    ObjectPaths paths = ObjectPaths.forNewApplication(store.root(), leaseTime);
    write(paths.lease(), age);
    write(paths.map(0, new MapAttempt(0, 5)), Duration.ofDays(9));
    write(paths.compacted(1, 0, 7), Duration.ofDays(9));
    return paths;
  }

  private void write(org.apache.hadoop.fs.Path object, Duration age) {
    try {
      store.put(object, new byte[1]);
      Files.setLastModifiedTime(
          Path.of(object.toUri().getPath()), FileTime.fromMillis(NOW - age.toMillis()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private List<String> names() throws IOException {
    try (Stream<Path> all = Files.walk(folder)) {
      return all.map(Path::toString).sorted().toList();
    }
  }
}
