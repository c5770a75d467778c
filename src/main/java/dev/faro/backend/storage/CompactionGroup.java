package dev.faro.backend.storage;

import dev.faro.config.MergeMode;
import dev.faro.spi.MapAttempt;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;

/**
 * A group of small map output objects that are to be compacted into one, so that reduce tasks need
 * fewer requests to read them.
 */
record CompactionGroup(int number, List<MapObject> inputs) {
  /** A read of fewer bytes than this spends most of its time on the request's latency. */
  private static final long SMALL_RANGE_BYTES = 256 << 10;

  private static final long WANTED_RANGE_BYTES = 2 << 20;
  private static final int MIN_MAPS = 32;
  private static final long MIN_RANGES = 10_000;

  /** These limits keep a compaction short, and its local file small. */
  private static final int MAX_INPUTS = 128;

  private static final long MAX_BYTES = 2L << 30;

  /** Whether this many small objects should be compacted for this many reduce tasks. */
  static boolean isWorthwhile(MergeMode mode, int maps, int tasks) {
    return mode == MergeMode.ALWAYS
        ? maps > 1
        : mode == MergeMode.AUTO && maps >= MIN_MAPS && (long) maps * tasks >= MIN_RANGES;
  }

  /** Groups the map objects from which an average reduce task would read only a small range. */
  static List<CompactionGroup> plan(MergeMode mode, List<MapObject> maps, int tasks) {
    List<MapObject> small =
        maps.stream()
            .filter(map -> map.length() > 0 && map.length() / tasks < SMALL_RANGE_BYTES)
            .toList();
    if (!isWorthwhile(mode, small.size(), tasks)) {
      return List.of();
    }
    long maxBytes = Math.min(MAX_BYTES, WANTED_RANGE_BYTES * tasks);
    List<CompactionGroup> groups = new ArrayList<>();
    for (int from = 0, to = 0; from < small.size(); from = to) {
      for (long bytes = 0; to < small.size() && to - from < MAX_INPUTS && bytes < maxBytes; to++) {
        bytes += small.get(to).length();
      }
      if (to - from > 1) {
        groups.add(new CompactionGroup(groups.size(), small.subList(from, to)));
      }
    }
    return groups;
  }

  static CompactionGroup fromMessage(long[] fields) {
    List<MapObject> inputs = new ArrayList<>();
    for (int at = 1; at < fields.length; at += 3) {
      inputs.add(new MapObject(new MapAttempt((int) fields[at], fields[at + 1]), fields[at + 2]));
    }
    return new CompactionGroup((int) fields[0], inputs);
  }

  long[] toMessage() {
    return LongStream.concat(
            LongStream.of(number),
            inputs.stream()
                .flatMapToLong(
                    input ->
                        LongStream.of(
                            input.attempt().mapIndex(), input.attempt().id(), input.length())))
        .toArray();
  }
}
