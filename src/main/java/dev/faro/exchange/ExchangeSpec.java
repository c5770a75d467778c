package dev.faro.exchange;

import dev.faro.delivery.DeliverySpec;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * The description of a SQL exchange that the driver sends to its map and reduce tasks.
 *
 * @param rowChecksums whether each map status carries a checksum of its rows
 */
public record ExchangeSpec(
    DeliverySpec delivery,
    StructType schema,
    ExchangeOptions options,
    boolean rowChecksums,
    ExchangeMetrics metrics,
    SizeEstimateAccumulators sampling)
    implements Serializable {

  public int partitions() {
    return delivery.partitions();
  }

  public List<DataType> types() {
    return Arrays.stream(schema.fields()).map(StructField::dataType).toList();
  }
}
