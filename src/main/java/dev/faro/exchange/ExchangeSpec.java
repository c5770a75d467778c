package dev.faro.exchange;

import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * What the tasks on both sides of an exchange know about it.
 *
 * @param rowChecksums whether each map status carries a checksum of its rows
 */
public record ExchangeSpec(
    String backend,
    Map<String, String> backendProperties,
    StructType schema,
    int maps,
    int partitions,
    ExchangeOptions options,
    boolean rowChecksums,
    ExchangeMetrics metrics)
    implements Serializable {

  /** Leaves out the backend's properties, which may hold secrets. */
  @Override
  public String toString() {
    return "%d maps by %d partitions on %s".formatted(maps, partitions, backend);
  }

  public List<DataType> types() {
    return Arrays.stream(schema.fields()).map(StructField::dataType).toList();
  }
}
