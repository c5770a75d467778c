package dev.faro.testing.celeborn;

import dev.faro.testing.Directories;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Inspects and damages workers' files behind their backs. Real and stand-in workers both keep
 * {@code appId/shuffleId/partitionId-epoch-mode} under their data directory.
 */
final class WorkerDisks {
  /** A real worker replaces a file with a sorted copy on the first read of a map range. */
  private static final String SORTED_SUFFIX = ".sorted";

  private static final Pattern PARTITION_FILE = Pattern.compile("\\d+-\\d+-[01](\\.sorted)?");

  private final List<Path> dataDirectories;

  WorkerDisks(List<Path> dataDirectories) {
    this.dataDirectories = dataDirectories;
  }

  Set<Integer> shuffles(String appIdPrefix) {
    return shuffleDirectories(appIdPrefix)
        .map(shuffle -> Integer.valueOf(shuffle.getName()))
        .collect(Collectors.toCollection(TreeSet::new));
  }

  long bytes(String appIdPrefix) {
    return shuffleDirectories(appIdPrefix)
        .flatMap(WorkerDisks::partitionFiles)
        .collect(Collectors.toMap(WorkerDisks::original, File::length, Math::max))
        .values()
        .stream()
        .mapToLong(Long::longValue)
        .sum();
  }

  void damage(String appIdPrefix, int shuffleId, Damage damage) {
    File victim =
        shuffleDirectories(appIdPrefix)
            .filter(shuffle -> shuffle.getName().equals(Integer.toString(shuffleId)))
            .flatMap(WorkerDisks::partitionFiles)
            .filter(file -> file.length() > 0)
            .map(WorkerDisks::original)
            .filter(file -> file.getName().endsWith("-0"))
            .min(Comparator.comparingInt(WorkerDisks::partitionId).thenComparing(File::getName))
            .orElseThrow(
                () ->
                    new IllegalStateException(
                        "No worker holds data of shuffle %d for an application starting with '%s'."
                            .formatted(shuffleId, appIdPrefix)));
    for (File copy : List.of(victim, new File(victim + SORTED_SUFFIX))) {
      try {
        if (copy.exists()) {
          apply(damage, copy);
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private static void apply(Damage damage, File victim) throws IOException {
    if (damage == Damage.DELETE) {
      Files.delete(victim.toPath());
      return;
    }
    try (RandomAccessFile file = new RandomAccessFile(victim, "rw")) {
      if (damage == Damage.TRUNCATE) {
        file.setLength(file.length() / 2);
        return;
      }
      if (damage == Damage.OVERSIZE_BATCH || damage == Damage.UNKNOWN_MAP) {
        file.seek(damage == Damage.OVERSIZE_BATCH ? BatchHeader.LENGTH_OFFSET : 0);
        file.write(
            ByteBuffer.allocate(Integer.BYTES)
                .order(ByteOrder.nativeOrder())
                .putInt(Integer.MAX_VALUE)
                .array());
        return;
      }
      byte[] header = new byte[BatchHeader.BYTES];
      file.readFully(header);
      long position =
          damage == Damage.FLIP_PAYLOAD_BIT
              ? BatchHeader.of(ByteBuffer.wrap(header)).middleOfPayload()
              : BatchHeader.ATTEMPT_ID_OFFSET;
      file.seek(position);
      int intact = file.read();
      file.seek(position);
      // A high bit, so that a losing attempt's id does not turn into the winner's.
      file.write(intact ^ 0x40);
    }
  }

  private Stream<File> shuffleDirectories(String appIdPrefix) {
    return dataDirectories.stream()
        .flatMap(directory -> Directories.children(directory.toFile()))
        .filter(application -> application.getName().startsWith(appIdPrefix))
        .flatMap(Directories::children);
  }

  private static Stream<File> partitionFiles(File shuffle) {
    return Directories.children(shuffle)
        .filter(file -> PARTITION_FILE.matcher(file.getName()).matches());
  }

  private static File original(File file) {
    return new File(file.getParentFile(), file.getName().replace(SORTED_SUFFIX, ""));
  }

  private static int partitionId(File file) {
    return Integer.parseInt(file.getName().substring(0, file.getName().indexOf('-')));
  }
}
