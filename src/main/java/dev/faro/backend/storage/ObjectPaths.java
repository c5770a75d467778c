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
 * The names of one application's objects. Other applications sweep by them, so they are a format:
 *
 * <pre>
 * lease-APPLICATION
 * H-APPLICATION/GENERATION/map-ATTEMPT
 * H-APPLICATION/GENERATION/merged-TASK-GROUP
 * </pre>
 *
 * <p>{@code H} is a hashed digit, which comes first since S3 limits requests by the start of a key.
 *
 * @param application {@code faro-}, 128 random bits, and the seconds of its lease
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

  /** The application that an entry of the root belongs to, if it is Faro's. */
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

  /** What {@link #of} reads. */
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

  /** Consecutive numbers have different folders. */
  Path folder(int generationId, int number) {
    int prefix = Math.floorMod(application.hashCode() + 7 * generationId + number, PREFIXES);
    return new Path(root, Integer.toHexString(prefix) + "-" + application + "/" + generationId);
  }

  List<Path> folders(int generationId, int maps) {
    return IntStream.range(0, Math.min(maps, PREFIXES))
        .mapToObj(map -> folder(generationId, map))
        .toList();
  }

  /** Every folder of the root that the application may write in. */
  List<Path> topFolders() {
    return folders(0, PREFIXES).stream().map(Path::getParent).toList();
  }

  Path map(int generationId, MapAttempt attempt) {
    return new Path(folder(generationId, attempt.mapIndex()), "map-" + attempt.id());
  }

  Path merged(int generationId, int group, long taskId) {
    return new Path(folder(generationId, group), "merged-" + taskId + "-" + group);
  }
}
