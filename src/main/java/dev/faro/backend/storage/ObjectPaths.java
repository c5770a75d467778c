package dev.faro.backend.storage;

import dev.faro.spi.Generation;
import dev.faro.spi.MapAttempt;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;

/**
 * Builds and parses the paths of one application's shuffle objects in the store. Other applications
 * recognize orphaned objects by these names, so they are a stored format:
 *
 * <pre>
 * lease-APPLICATION
 * H-APPLICATION/GENERATION/map-ATTEMPT
 * H-APPLICATION/GENERATION/merged-TASK-GROUP
 * </pre>
 *
 * <p>{@code H} is a hashed hexadecimal digit. It comes first because S3 limits the request rate for
 * each key prefix. The {@code merged} objects are the compacted ones.
 *
 * @param application {@code faro-}, a random UUID's 32 digits, and the lease time in seconds
 */
record ObjectPaths(Path root, String application) {
  private static final int PREFIXES = 16;

  private static final Pattern ENTRY =
      Pattern.compile("(?:lease|[0-9a-f])-(faro-[0-9a-f]{32}-\\d{1,9})");
  private static final Pattern GENERATION = Pattern.compile("\\d+");
  private static final Pattern OBJECT = Pattern.compile("map-\\d+|merged-\\d+-\\d+");
  private static final String APPLICATION = "application";

  static ObjectPaths forNewApplication(Path root, Duration leaseTime) {
    String random = UUID.randomUUID().toString().replace("-", "");
    return new ObjectPaths(root, "faro-" + random + "-" + leaseTime.toSeconds());
  }

  /**
   * Returns the application that an entry of the root folder belongs to, if the entry is Faro's.
   */
  static Optional<ObjectPaths> owning(Path entry) {
    Matcher name = ENTRY.matcher(entry.getName());
    return name.matches()
        ? Optional.of(new ObjectPaths(entry.getParent(), name.group(1)))
        : Optional.empty();
  }

  static ObjectPaths of(Generation generation) {
    return owning(new Path(generation.properties().get(APPLICATION))).orElseThrow();
  }

  static boolean isGeneration(FileStatus entry) {
    return entry.isDirectory() && GENERATION.matcher(entry.getPath().getName()).matches();
  }

  static boolean isObject(FileStatus entry) {
    return entry.isFile() && OBJECT.matcher(entry.getPath().getName()).matches();
  }

  /**
   * Returns the generation properties from which {@link #of} restores these paths on an executor.
   */
  Map<String, String> toProperties() {
    return Map.of(APPLICATION, lease().toString());
  }

  boolean isOnMount() {
    return "file".equals(root.toUri().getScheme());
  }

  Duration leaseTime() {
    return Duration.ofSeconds(
        Long.parseLong(application.substring(application.lastIndexOf('-') + 1)));
  }

  Path lease() {
    return new Path(root, "lease-" + application);
  }

  /**
   * Returns the folder for a map index or a group number. Consecutive numbers get different
   * prefixes.
   */
  Path folder(int generationId, int number) {
    int prefix = Math.floorMod(application.hashCode() + 7 * generationId + number, PREFIXES);
    return new Path(root, Integer.toHexString(prefix) + "-" + application + "/" + generationId);
  }

  List<Path> folders(int generationId, int maps) {
    return IntStream.range(0, Math.min(maps, PREFIXES))
        .mapToObj(map -> folder(generationId, map))
        .toList();
  }

  /** Returns every folder directly below the root that the application may write in. */
  List<Path> topFolders() {
    return folders(0, PREFIXES).stream().map(Path::getParent).toList();
  }

  Path map(int generationId, MapAttempt attempt) {
    return new Path(folder(generationId, attempt.mapIndex()), "map-" + attempt.id());
  }

  Path compacted(int generationId, int group, long taskId) {
    return new Path(folder(generationId, group), "merged-" + taskId + "-" + group);
  }
}
