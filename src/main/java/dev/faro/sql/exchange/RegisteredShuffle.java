package dev.faro.sql.exchange;

import dev.faro.exchange.ExchangeSpec;
import dev.faro.exchange.read.ExchangeRdd;
import dev.faro.exchange.write.MapInput;
import dev.faro.exchange.write.MapWriter;
import dev.faro.metrics.Events;
import dev.faro.metrics.FaroEvent;
import dev.faro.runtime.DriverRuntime;
import dev.faro.shim.sql.Dependencies;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.PartitionIdPassthrough;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.execution.CoalescedPartitionSpec;
import org.apache.spark.sql.execution.ShufflePartitionSpec;
import org.apache.spark.sql.internal.SQLConf;
import scala.Option;
import scala.Product2;

/**
 * A columnar shuffle that is registered with both Spark and its backend. Spark's ContextCleaner
 * removes it once its dependency is garbage-collected.
 */
public record RegisteredShuffle(
    ShuffleDependency<?, ?, ?> dependency, ExchangeSpec spec, boolean isRemote) {
  private static final int MAX_ANNOUNCED_COLUMNS = 100;

  /** Returns the shuffle behind a dependency that {@link #register} made. */
  public static RegisteredShuffle of(DriverRuntime runtime, ShuffleDependency<?, ?, ?> dependency) {
    ExchangeSpec spec = ((MapWriter) dependency.shuffleWriterProcessor()).spec();
    return new RegisteredShuffle(dependency, spec, runtime.isRemote(dependency.shuffleId()));
  }

  /**
   * Registers a new shuffle and posts its event. The partitioning is only text for the Faro tab.
   */
  public static RegisteredShuffle register(
      DriverRuntime runtime,
      RDD<Product2<Integer, MapInput>> input,
      ExchangeSpec spec,
      String partitioning,
      List<FaroEvent.Filter> filters,
      SQLConf session) {
    ShuffleDependency<?, ?, ?> dependency =
        Dependencies.of(
            input, new PartitionIdPassthrough(spec.partitions()), new MapWriter(spec), session);
    runtime.register(dependency, spec.delivery());
    RegisteredShuffle shuffle = of(runtime, dependency);
    shuffle.announce(partitioning, filters, session);
    return shuffle;
  }

  /** Returns one partition spec for each reduce partition, as a query without AQE reads them. */
  public ShufflePartitionSpec[] everyPartition() {
    ShufflePartitionSpec[] reads = new ShufflePartitionSpec[spec.partitions()];
    for (int i = 0; i < reads.length; i++) {
      reads[i] = new CoalescedPartitionSpec(i, i + 1, Option.empty());
    }
    return reads;
  }

  public ExchangeRdd.Reads read(ShufflePartitionSpec[] reads) {
    return new ExchangeRdd.Reads(dependency, spec, !isRemote, reads);
  }

  private void announce(String partitioning, List<FaroEvent.Filter> filters, SQLConf session) {
    Map<String, Long> accumulators = new HashMap<>(spec.metrics().accumulatorIds());
    accumulators.putAll(spec.sampling().accumulatorIds());
    accumulators.put(FaroEvent.ExchangeStarted.COLUMN_BYTES, spec.sampling().columnBytes().id());

    SparkContext spark = dependency.rdd().context();
    spark
        .listenerBus()
        .post(
            new FaroEvent.ExchangeStarted(
                FaroEvent.FORMAT_VERSION,
                dependency.shuffleId(),
                Events.executionId(spark),
                spec.delivery().backend(),
                spec.delivery().sealed(),
                Events.planText(partitioning, session),
                Stream.of(spec.schema().fieldNames())
                    .limit(MAX_ANNOUNCED_COLUMNS)
                    .map(name -> Events.planText(name, session))
                    .toList(),
                spec.delivery().maps(),
                spec.partitions(),
                dependency.rdd().id(),
                Events.withRequests(accumulators, spec.delivery().requests()),
                filters));
  }
}
