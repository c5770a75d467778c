package dev.faro.sql.coalesce;

import dev.faro.util.Thresholds;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;

/**
 * Packs input partitions into map tasks. Small partitions that prefer the same host may share a
 * task.
 *
 * @param smallBytes a partition of this size or more keeps its own task
 * @param maxBytes the most input that a shared task reads
 * @param minTasks the fewest tasks among which the small partitions are spread
 */
record PartitionPacker(long smallBytes, long maxBytes, int minTasks) implements Serializable {
  /** A task that fails reads all of its inputs again. */
  static final int MAX_INPUTS = Thresholds.of(100, 5);

  record Input(int index, long bytes, Optional<String> host) {}

  /**
   * Returns one group for each task. The groups, and the inputs of each, are in the order of their
   * indexes.
   */
  List<List<Input>> of(List<Input> inputs) {
    List<List<Input>> groups = new ArrayList<>();
    Map<Optional<String>, List<Input>> smallByHost = new LinkedHashMap<>();
    for (Input input : inputs) {
      if (input.bytes < smallBytes) {
        smallByHost.computeIfAbsent(input.host, host -> new ArrayList<>()).add(input);
      } else {
        groups.add(List.of(input));
      }
    }
    int small = inputs.size() - groups.size();
    for (List<Input> neighbours : smallByHost.values()) {
      long fairShare = divideUp((long) minTasks * neighbours.size(), small);
      groups.addAll(balance(neighbours, fairShare));
    }
    groups.sort(Comparator.comparingInt(group -> group.get(0).index));
    return groups;
  }

  /** Gives each input, largest first, to the lightest group that has room. */
  private List<List<Input>> balance(List<Input> inputs, long minGroups) {
    long bytes = inputs.stream().mapToLong(Input::bytes).sum();
    long needed = Math.max(divideUp(bytes, maxBytes), divideUp(inputs.size(), MAX_INPUTS));
    long wanted = Math.max(minGroups, needed);
    List<Group> groups = new ArrayList<>();
    Queue<Group> open =
        new PriorityQueue<>(
            Comparator.<Group>comparingLong(group -> group.bytes)
                .thenComparingInt(group -> group.inputs.size()));
    for (Input input : sorted(inputs, Comparator.comparingLong(each -> -each.bytes))) {
      Group group = open.peek();
      if (group == null || groups.size() < wanted || group.bytes + input.bytes > maxBytes) {
        group = new Group();
        groups.add(group);
      } else {
        open.remove();
      }
      group.inputs.add(input);
      group.bytes += input.bytes;
      if (group.inputs.size() < MAX_INPUTS) {
        open.add(group);
      }
    }
    return groups.stream()
        .map(group -> sorted(group.inputs, Comparator.comparingInt(Input::index)))
        .toList();
  }

  private static List<Input> sorted(List<Input> inputs, Comparator<Input> order) {
    return inputs.stream().sorted(order).toList();
  }

  private static long divideUp(long dividend, long divisor) {
    return -Math.floorDiv(-dividend, divisor);
  }

  private static final class Group {
    final List<Input> inputs = new ArrayList<>();
    long bytes;
  }
}
