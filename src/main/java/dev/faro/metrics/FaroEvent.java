package dev.faro.metrics;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.jspecify.annotations.Nullable;

/**
 * The listener events that Faro adds to Spark's event log. Later releases read these logs, so the
 * names of these classes and of their components are a stored format, which docs/monitoring.md
 * describes.
 */
public sealed interface FaroEvent extends SparkListenerEvent {
  /**
   * This is raised when a component changes its meaning. Adding a component needs no new version.
   */
  int FORMAT_VERSION = 1;

  int formatVersion();

  /**
   * Faro has registered the columnar shuffle of a SQL exchange.
   *
   * @param executionId the SQL execution that the shuffle is part of, if any
   * @param sealed whether its frames are encrypted
   * @param mapRddId the id of an RDD that is only in this shuffle's map stages
   * @param accumulators the accumulator ids of its SQL metrics, by metric key
   * @param filters the runtime filters that dropped rows before this shuffle
   */
  record ExchangeStarted(
      int formatVersion,
      int shuffleId,
      @Nullable Long executionId,
      String backend,
      boolean sealed,
      String partitioning,
      List<String> columns,
      int maps,
      int partitions,
      int mapRddId,
      Map<String, Long> accumulators,
      List<Filter> filters)
      implements FaroEvent {
    /** The key of the accumulator of column sizes, whose value is not in the event log. */
    public static final String COLUMN_BYTES = "columnBytes";

    public ExchangeStarted {
      filters = Objects.requireNonNullElse(filters, List.of());
    }
  }

  /** The ids of the accumulators that count the rows that a runtime filter kept and dropped. */
  record Filter(long kept, long dropped) {}

  /**
   * Faro has registered an opaque shuffle, which carries serialized records instead of columns.
   *
   * @param origin the call site that created its input, and the serializer
   * @param mapTaskAccumulator the id of an accumulator that each of its map tasks updates, even if
   *     the task fails
   */
  record OpaqueShuffleStarted(
      int formatVersion,
      int shuffleId,
      @Nullable Long executionId,
      String backend,
      boolean sealed,
      String origin,
      int maps,
      int partitions,
      long mapTaskAccumulator,
      Map<String, Long> accumulators)
      implements FaroEvent {}

  /** Faro has registered a pipelined shuffle, which stores nothing. */
  record PipelinedShuffleStarted(
      int formatVersion,
      int shuffleId,
      @Nullable Long executionId,
      boolean sealed,
      String origin,
      int maps,
      int partitions,
      int mapRddId)
      implements FaroEvent {}

  /**
   * The sizes of a columnar shuffle's columns have been estimated. This follows {@link
   * PartitionsMeasured}.
   *
   * @param shares each column's fraction of the shuffle's bytes, in the order of {@link
   *     ExchangeStarted#columns}
   */
  record ColumnsMeasured(int formatVersion, int shuffleId, List<Double> shares)
      implements FaroEvent {}

  /** All of a shuffle's map tasks have finished, and its partition sizes have been added up. */
  record PartitionsMeasured(int formatVersion, int shuffleId, PartitionSizes sizes)
      implements FaroEvent {}

  /**
   * A shuffle will not use the backend or the format that the settings ask for, if it runs. Events
   * of Faro's first release have neither {@code node} nor {@code mapRddId}.
   *
   * @param reason a fixed text, which is the same for all fallbacks that have the same remedy
   * @param leftToSpark false if Faro still carries the shuffle, on another backend or as serialized
   *     records
   * @param node the {@linkplain Events#digestOf digest} of its plan node, if it fell back during
   *     planning
   * @param mapRddId the input of its map tasks, if it fell back when it was registered
   */
  record FellBack(
      int formatVersion,
      @Nullable Long executionId,
      String reason,
      String detail,
      String remedy,
      boolean leftToSpark,
      @Nullable Integer node,
      @Nullable Integer mapRddId)
      implements FaroEvent {}
}
