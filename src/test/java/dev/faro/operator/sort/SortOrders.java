package dev.faro.operator.sort;

import dev.faro.operator.key.KeyEncoder;
import dev.faro.operator.key.SortKey;
import dev.faro.shim.Scala;
import dev.faro.testing.RandomData;
import dev.faro.testing.RandomTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.spark.sql.catalyst.expressions.Ascending$;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Descending$;
import org.apache.spark.sql.catalyst.expressions.InterpretedOrdering;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.NullsLast$;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/** Draws sort keys at random, and sorts rows by them with Spark's own comparator. */
final class SortOrders {
  private static final List<DataType> KEY_TYPES =
      RandomTypes.ALL.leaves().stream().filter(KeyEncoder::supports).toList();

  final StructType schema;
  final List<SortKey> keys;

  SortOrders(StructType schema, List<SortKey> keys) {
    this.schema = schema;
    this.keys = keys;
  }

  /** A payload of any types, nested ones among them, and then the columns of the keys. */
  static SortOrders random(RandomData data) {
    Random random = data.random();
    StructType schema = data.schema(RandomTypes.ALL, 1 + random.nextInt(3));
    int payload = schema.size();
    for (int field = random.nextInt(3); field >= 0; field--) {
      schema = schema.add("key" + field, data.oneOf(KEY_TYPES));
    }
    List<SortKey> keys = new ArrayList<>();
    for (int key = random.nextInt(3); key >= 0; key--) {
      int ordinal = payload + random.nextInt(schema.size() - payload);
      KeyEncoder encoder = KeyEncoder.of(schema.apply(ordinal).dataType());
      keys.add(new SortKey(ordinal, encoder, random.nextBoolean(), random.nextBoolean()));
    }
    return new SortOrders(schema, keys);
  }

  /** Ties keep their order. */
  List<UnsafeRow> sortedBySpark(List<UnsafeRow> rows) {
    List<UnsafeRow> sorted = new ArrayList<>(rows);
    sorted.sort(new InterpretedOrdering(Scala.seq(keys.stream().map(this::inSpark).toList())));
    return sorted;
  }

  private SortOrder inSpark(SortKey key) {
    return new SortOrder(
        new BoundReference(key.ordinal(), schema.apply(key.ordinal()).dataType(), true),
        key.descending() ? Descending$.MODULE$ : Ascending$.MODULE$,
        key.nullsFirst() ? NullsFirst$.MODULE$ : NullsLast$.MODULE$,
        Scala.seq(List.of()));
  }
}
