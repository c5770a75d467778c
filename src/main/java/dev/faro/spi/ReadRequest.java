package dev.faro.spi;

import java.util.List;
import org.apache.spark.TaskContext;
import org.apache.spark.shuffle.ShuffleReadMetricsReporter;

/**
 * Lists the shuffle blocks that one reduce task asks a backend for.
 *
 * @param endMap exclusive, and at most the number of maps
 * @param blocks every block that has frames, within those maps and the task's partitions; never
 *     empty
 * @param metrics where to report bytes, blocks and fetch wait time, from the reading thread only
 */
public record ReadRequest(
    Generation generation,
    int startMap,
    int endMap,
    List<Block> blocks,
    TaskContext task,
    ShuffleReadMetricsReporter metrics) {}
