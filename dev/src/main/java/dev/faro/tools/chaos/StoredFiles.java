package dev.faro.tools.chaos;

import dev.faro.delivery.GenerationAddress;
import dev.faro.testing.Directories;
import dev.faro.testing.celeborn.Damage;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.spark.FetchFailed;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.scheduler.MapStatus;

/** Damages a file of a finished shuffle, wherever its backend put it. */
record StoredFiles(StandaloneApplication application, Services services, String backend) {
  private static final int COMMIT_POLLS = 100;
  private static final List<Damage> FLIPS =
      List.of(
          Damage.FLIP_PAYLOAD_BIT,
          Damage.FLIP_BATCH_HEADER_BIT,
          Damage.OVERSIZE_BATCH,
          Damage.UNKNOWN_MAP);

  /** Returns a test for the fetch failures that this damage explains, if there was a file. */
  Optional<Predicate<FetchFailed>> damage(int shuffleId, Fault fault)
      throws IOException, InterruptedException {
    List<MapStatus> outputs = outputs(shuffleId);
    if (outputs.isEmpty()) {
      return Optional.empty();
    }
    MapStatus output = outputs.get(fault.choice() % outputs.size());
    boolean damaged =
        switch (backend) {
          case Round.CELEBORN -> damageInCeleborn(output, fault);
          case Round.UNIFFLE -> damageInUniffle(output, fault);
          case Round.STORAGE ->
              services.store().damage(generationOf(output), output.mapId(), fault);
          default -> damageOnExecutor(shuffleId, output, fault);
        };
    Predicate<FetchFailed> explained =
        failure ->
            failure.shuffleId() == shuffleId && output.location().equals(failure.bmAddress());
    return damaged ? Optional.of(explained) : Optional.empty();
  }

  private List<MapStatus> outputs(int shuffleId) {
    var tracker = (MapOutputTrackerMaster) application.context().env().mapOutputTracker();
    return tracker
        .shuffleStatuses()
        .apply(shuffleId)
        .withMapStatuses(all -> Arrays.stream(all).filter(Objects::nonNull).toList());
  }

  /** A generation is a service's shuffle id, and a folder of the store. */
  private static int generationOf(MapStatus output) {
    return GenerationAddress.idOf(output.location());
  }

  private boolean damageInUniffle(MapStatus output, Fault fault) throws IOException {
    List<File> files =
        services.uniffle().dataFiles(application.serviceAppPrefix(), generationOf(output));
    return !files.isEmpty() && damageFile(files.get(fault.choice() % files.size()), fault);
  }

  private boolean damageInCeleborn(MapStatus output, Fault fault) throws InterruptedException {
    Damage damage =
        switch (fault.kind()) {
          case CUT_FILE -> Damage.TRUNCATE;
          case DELETE_FILE -> Damage.DELETE;
          default -> FLIPS.get(fault.choice() % FLIPS.size());
        };
    for (int poll = 0; poll < COMMIT_POLLS; poll++) {
      try {
        services.celeborn().damage(application.serviceAppPrefix(), generationOf(output), damage);
        return true;
      } catch (IllegalStateException notYetCommitted) {
        Thread.sleep(50);
      }
    }
    return false;
  }

  private boolean damageOnExecutor(int shuffleId, MapStatus output, Fault fault)
      throws IOException {
    String name = "shuffle_%d_%d_0.data".formatted(shuffleId, output.mapId());
    Optional<File> victim =
        Directories.filesBelow(application.localDirectory().toFile())
            .filter(file -> file.getName().equals(name) && file.length() > 0)
            .findFirst();
    return victim.isPresent() && damageFile(victim.get(), fault);
  }

  private static boolean damageFile(File victim, Fault fault) throws IOException {
    if (fault.kind() == FaultKind.DELETE_FILE) {
      return Files.deleteIfExists(victim.toPath());
    }
    try (RandomAccessFile file = new RandomAccessFile(victim, "rw")) {
      long position = fault.choice() % file.length();
      if (fault.kind() == FaultKind.CUT_FILE) {
        file.setLength(position);
      } else {
        file.seek(position);
        int intact = file.read();
        file.seek(position);
        file.write(intact ^ (1 << (fault.choice() % 8)));
      }
    }
    return true;
  }
}
