package dev.faro.metrics;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.jspecify.annotations.Nullable;

/**
 * What Faro adds to Spark's event log. Logs are read by later releases, so the names of these
 * classes and their components are a stored format, described in docs/monitoring.md.
 */
public sealed interface FaroEvent extends SparkListenerEvent {
  /** Rises when a component changes its meaning. Adding one needs no new version. */
  int FORMAT_VERSION = 1;

  int formatVersion();

  /**
   * Faro has registered a shuffle of columns.
   *
   * @param executionId the SQL execution that it is part of, if any
   * @param mapRddId an RDD that only its map stages hold
   * @param accumulators the ids of its SQL metrics, by their keys
   * @param filters the join filters that have thinned its rows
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
    /** The key of an accumulator that only the running application has. */
    public static final String COLUMN_BYTES = "columnBytes";

    public ExchangeStarted {
      filters = Objects.requireNonNullElse(filters, List.of());
    }
  }

  /** The accumulators that count a join filter's rows. */
  record Filter(long kept, long dropped) {}

  /**
   * Faro has registered a shuffle of opaque frames.
   *
   * @param origin where the program made its input, and the serializer
   * @param mapTaskAccumulator the id of one that each of its map tasks updates, even if it fails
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
   * Follows {@link PartitionsMeasured} for a shuffle of columns.
   *
   * @param shares of its bytes, for each announced column
   */
  record ColumnsMeasured(int formatVersion, int shuffleId, List<Double> shares)
      implements FaroEvent {}

  /** All of a shuffle's maps have finished. */
  record PartitionsMeasured(int formatVersion, int shuffleId, PartitionSizes sizes)
      implements FaroEvent {}

  /**
   * An exchange will not go where the settings ask, if it runs. The first release named neither its
   * node nor its RDD.
   *
   * @param reason the same for all that share a remedy
   * @param leftToSpark false if Faro carries it on another backend, or as opaque frames
   * @param node the {@linkplain Events#digestOf digest} of its node, if it was declined when
   *     planned
   * @param mapRddId the input of its map tasks, if it was declined when registered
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
