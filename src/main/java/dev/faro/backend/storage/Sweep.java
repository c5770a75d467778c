package dev.faro.backend.storage;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Deletes the objects of applications whose drivers died. No two clocks are compared. A lease must
 * be older than its time by the store's own stamps, and must then be seen not to change for three
 * of its intervals, which a living driver fails however its stamps are made.
 */
final class Sweep {
  private static final Logger LOG = LoggerFactory.getLogger(Sweep.class);
  private static final int INTERVALS = 3;

  interface Pause {
    void take(Duration length) throws InterruptedException;
  }

  private final ObjectStore store;
  private final Keys own;

  Sweep(ObjectStore store, Keys own) {
    this.store = store;
    this.own = own;
  }

  /** The sweeper's own lease must have been written, since its stamp is the time. */
  void run(Pause pause) throws IOException, InterruptedException {
    long now = store.status(own.lease()).getModificationTime();
    Map<Keys, Long> suspects = new HashMap<>();
    for (Map.Entry<Keys, List<FileStatus>> other : others().entrySet()) {
      long seen = lastSignOfLife(other.getKey(), other.getValue());
      if (now - seen > other.getKey().leaseTime().toMillis()) {
        suspects.put(other.getKey(), seen);
      }
    }
    if (suspects.isEmpty()) {
      return;
    }
    pause.take(
        Collections.max(suspects.keySet().stream().map(Lease::interval).toList())
            .multipliedBy(INTERVALS));
    for (Map.Entry<Keys, List<FileStatus>> other : others().entrySet()) {
      Long seen = suspects.get(other.getKey());
      if (seen != null && seen == lastSignOfLife(other.getKey(), other.getValue())) {
        tryToDelete(other.getKey(), other.getValue());
      }
    }
  }

  private Map<Keys, List<FileStatus>> others() throws IOException {
    Map<Keys, List<FileStatus>> entries = new HashMap<>();
    for (FileStatus entry : store.list(own.root())) {
      Keys.owning(entry.getPath())
          .filter(owner -> !owner.application().equals(own.application()))
          .ifPresent(
              owner -> entries.computeIfAbsent(owner, first -> new ArrayList<>()).add(entry));
    }
    return entries;
  }

  /** Its lease's stamp. A task may write after the lease has gone, and then its newest object's. */
  private long lastSignOfLife(Keys application, List<FileStatus> entries) throws IOException {
    long newest = 0;
    for (FileStatus entry : entries) {
      if (entry.getPath().equals(application.lease())) {
        return entry.getModificationTime();
      }
    }
    for (FileStatus folder : entries) {
      for (FileStatus generation : store.list(folder.getPath())) {
        for (FileStatus object : store.list(generation.getPath())) {
          newest = Math.max(newest, object.getModificationTime());
        }
      }
    }
    return newest;
  }

  /** The lease goes last, so that a sweep which is cut short is taken up again. */
  private void tryToDelete(Keys application, List<FileStatus> entries) {
    try {
      for (FileStatus entry : entries) {
        if (entry.isDirectory() && !entry.getPath().equals(application.lease())) {
          deleteFarosPart(entry.getPath());
        }
      }
      if (entries.stream()
          .anyMatch(entry -> entry.isFile() && entry.getPath().equals(application.lease()))) {
        store.delete(application.lease());
      }
      LOG.info("Swept the objects of {}, whose driver has died", application.application());
    } catch (IOException e) {
      // They may be another user's.
      LOG.info("Could not sweep the objects of {}: {}", application.application(), e.toString());
    }
  }

  private void deleteFarosPart(Path folder) throws IOException {
    boolean allFaros = true;
    for (FileStatus generation : store.list(folder)) {
      allFaros &= Keys.isGeneration(generation) && deleteObjects(generation.getPath());
    }
    if (allFaros) {
      store.delete(folder);
    }
  }

  /** Returns whether the folder held nothing else, and so is gone. */
  private boolean deleteObjects(Path generation) throws IOException {
    List<FileStatus> entries = store.list(generation);
    List<FileStatus> objects = entries.stream().filter(Keys::isObject).toList();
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
