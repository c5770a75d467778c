package dev.faro.backend.storage;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Deletes the shuffle objects that this user's applications left in the store when their drivers
 * died.
 *
 * <p>An application is a suspect if its {@link Lease} has expired by the store's own timestamps.
 * Its objects are deleted if the lease then does not change for three renewal intervals, in which a
 * living driver would renew it even if the timestamps are skewed. A short job ends before that wait
 * is over, so a lease that expired by a wide margin is deleted without waiting.
 */
final class OrphanSweeper {
  private static final Logger LOG = LoggerFactory.getLogger(OrphanSweeper.class);
  private static final int INTERVALS = 3;
  private static final Duration MARGIN = Duration.ofHours(1);

  /**
   * The margin is wider on a mount, which may timestamp a file by the clock of the machine that
   * writes it.
   */
  private static final Duration MARGIN_ON_MOUNT = Duration.ofDays(7);

  interface Pause {
    void take(Duration length) throws InterruptedException;
  }

  private final ObjectStore store;
  private final ObjectPaths own;

  OrphanSweeper(ObjectStore store, ObjectPaths own) {
    this.store = store;
    this.own = own;
  }

  /**
   * Runs one sweep. This application's own lease must exist, since its timestamp serves as the
   * current time.
   */
  void run(Pause pause) throws IOException, InterruptedException {
    FileStatus ownLease = store.status(own.lease());
    long margin = (own.isOnMount() ? MARGIN_ON_MOUNT : MARGIN).toMillis();
    Map<ObjectPaths, Long> suspects = new HashMap<>();
    Set<String> otherUsers = new TreeSet<>();
    for (Map.Entry<ObjectPaths, List<FileStatus>> other : others().entrySet()) {
      ObjectPaths application = other.getKey();
      List<FileStatus> entries = other.getValue();
      long expiry = ownLease.getModificationTime() - application.leaseTime().toMillis();
      Optional<FileStatus> lease = leaseAmong(entries, application);
      if (lease.isPresent() && lease.get().getModificationTime() >= expiry) {
        continue;
      }
      try {
        FileStatus owned = lease.orElse(entries.get(0));
        if (store.hasPermissions() && !owned.getOwner().equals(ownLease.getOwner())) {
          otherUsers.add(owned.getOwner());
          continue;
        }
        long seen = lastSignOfLife(application, entries);
        if (seen < expiry - margin) {
          delete(application, entries);
        } else if (seen < expiry) {
          suspects.put(application, seen);
        }
      } catch (IOException | RuntimeException e) {
        warn(application, e);
      }
    }
    if (!otherUsers.isEmpty()) {
      LOG.warn(
          "Dead applications of other users have left objects under {}. They stay until an application of the same user cleans them up, or an administrator deletes them. The users: {}",
          own.root(),
          otherUsers);
    }
    if (!suspects.isEmpty()) {
      deleteUnchanged(suspects, pause);
    }
  }

  private void deleteUnchanged(Map<ObjectPaths, Long> suspects, Pause pause)
      throws IOException, InterruptedException {
    pause.take(
        Collections.max(suspects.keySet().stream().map(Lease::interval).toList())
            .multipliedBy(INTERVALS));
    for (Map.Entry<ObjectPaths, List<FileStatus>> other : others().entrySet()) {
      Long seen = suspects.get(other.getKey());
      try {
        if (seen != null && seen == lastSignOfLife(other.getKey(), other.getValue())) {
          delete(other.getKey(), other.getValue());
        }
      } catch (IOException e) {
        warn(other.getKey(), e);
      }
    }
  }

  private static void warn(ObjectPaths application, Exception failure) {
    LOG.warn(
        "Could not delete the orphaned objects of {}: {}",
        application.application(),
        failure.toString());
  }

  private static Optional<FileStatus> leaseAmong(
      List<FileStatus> entries, ObjectPaths application) {
    return entries.stream()
        .filter(entry -> entry.isFile() && entry.getPath().equals(application.lease()))
        .findAny();
  }

  private Map<ObjectPaths, List<FileStatus>> others() throws IOException {
    Map<ObjectPaths, List<FileStatus>> entries = new HashMap<>();
    for (FileStatus entry : store.list(own.root())) {
      ObjectPaths.owning(entry.getPath())
          .filter(owner -> !owner.application().equals(own.application()))
          .ifPresent(
              owner -> entries.computeIfAbsent(owner, first -> new ArrayList<>()).add(entry));
    }
    return entries;
  }

  /**
   * Returns the timestamp of the application's lease or, if it has none, of its newest object. A
   * task may write an object after the lease has been deleted.
   */
  private long lastSignOfLife(ObjectPaths application, List<FileStatus> entries)
      throws IOException {
    Optional<FileStatus> lease = leaseAmong(entries, application);
    if (lease.isPresent()) {
      return lease.get().getModificationTime();
    }
    long newest = 0;
    for (FileStatus folder : entries) {
      for (FileStatus generation : store.list(folder.getPath())) {
        for (FileStatus object : store.list(generation.getPath())) {
          newest = Math.max(newest, object.getModificationTime());
        }
      }
    }
    return newest;
  }

  /**
   * Deletes an application's objects. The lease is deleted last, so that a later sweep resumes an
   * interrupted one.
   */
  private void delete(ObjectPaths application, List<FileStatus> entries)
      throws IOException, InterruptedException {
    for (FileStatus entry : entries) {
      if (entry.isDirectory() && !entry.getPath().equals(application.lease())) {
        deleteFarosPart(entry.getPath());
      }
    }
    // Use all possible folders, since one that holds only an incomplete upload is not listed.
    IncompleteUploads.abort(store, application.topFolders());
    if (leaseAmong(entries, application).isPresent()) {
      store.delete(application.lease());
    }
    LOG.info(
        "Deleted the orphaned objects of {}, whose driver has died", application.application());
  }

  private void deleteFarosPart(Path folder) throws IOException {
    boolean allFaros = true;
    for (FileStatus generation : store.list(folder)) {
      allFaros &= ObjectPaths.isGeneration(generation) && deleteObjects(generation.getPath());
    }
    if (allFaros) {
      store.delete(folder);
    }
  }

  /**
   * Deletes Faro's objects in a folder, and returns whether it held nothing else and so was deleted
   * too.
   */
  private boolean deleteObjects(Path generation) throws IOException {
    List<FileStatus> entries = store.list(generation);
    List<FileStatus> objects = entries.stream().filter(ObjectPaths::isObject).toList();
    if (objects.size() == entries.size()) {
      store.delete(generation);
      return true;
    }
    for (FileStatus object : objects) {
      store.delete(object.getPath());
    }
    return false;
  }
}
