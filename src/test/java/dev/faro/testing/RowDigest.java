package dev.faro.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.XXH64;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * A row reduced for comparison. Spark's own hash would not do: it refuses maps and skips nulls, so
 * it cannot tell (1, NULL) from (NULL, 1).
 *
 * @param exactHash covers everything but the floating-point values
 * @param floats those values, kept apart because their last digits depend on the order of a sum
 */
public record RowDigest(long exactHash, List<Double> floats) implements Serializable {
  public static RowDigest of(InternalRow row, StructType schema) {
    return ofValue(row, schema);
  }

  long fullHash() {
    long hash = exactHash;
    for (double value : floats) {
      hash = XXH64.hashLong(Double.doubleToLongBits(value), hash);
    }
    return hash;
  }

  private static RowDigest ofValue(Object value, DataType type) {
    Builder builder = new Builder();
    builder.add(value, type);
    return new RowDigest(builder.hash, builder.floats);
  }

  private static final class Builder {
    private final List<Double> floats = new ArrayList<>();
    private long hash;

    void add(Object value, DataType type) {
      mix(value == null ? 0 : 1);
      if (value == null) {
        return;
      }
      if (type instanceof UserDefinedType<?> custom) {
        add(value, custom.sqlType());
      } else if (type instanceof StructType struct) {
        addStruct((InternalRow) value, struct.fields());
      } else if (type instanceof ArrayType array) {
        addArray((ArrayData) value, array.elementType());
      } else if (type instanceof MapType map) {
        addMap((MapData) value, map);
      } else {
        addScalar(value);
      }
    }

    private void addStruct(InternalRow row, StructField[] fields) {
      for (int i = 0; i < fields.length; i++) {
        DataType type = fields[i].dataType();
        add(row.isNullAt(i) ? null : row.get(i, type), type);
      }
    }

    private void addArray(ArrayData array, DataType type) {
      mix(array.numElements());
      for (int i = 0; i < array.numElements(); i++) {
        add(element(array, i, type), type);
      }
    }

    // A map's entries have no order, so they are taken in that of their keys' hashes.
    private void addMap(MapData map, MapType type) {
      record Entry(long keyHash, int index) {}
      List<Entry> entries = new ArrayList<>();
      for (int i = 0; i < map.numElements(); i++) {
        Object key = element(map.keyArray(), i, type.keyType());
        entries.add(new Entry(ofValue(key, type.keyType()).fullHash(), i));
      }
      entries.sort(Comparator.comparingLong(Entry::keyHash));
      mix(entries.size());
      for (Entry entry : entries) {
        mix(entry.keyHash());
        add(element(map.valueArray(), entry.index(), type.valueType()), type.valueType());
      }
    }

    private void addScalar(Object value) {
      if (value instanceof Double || value instanceof Float) {
        floats.add(((Number) value).doubleValue());
      } else if (value instanceof Number integer) {
        mix(integer.longValue());
      } else if (value instanceof UTF8String text) {
        hash = XXH64.hashUTF8String(text, hash);
      } else if (value instanceof Decimal decimal) {
        mix(decimal.toJavaBigDecimal().unscaledValue().toByteArray());
      } else if (value instanceof byte[] bytes) {
        mix(bytes);
      } else {
        mix(value.toString().getBytes(UTF_8));
      }
    }

    private static Object element(ArrayData array, int index, DataType type) {
      return array.isNullAt(index) ? null : array.get(index, type);
    }

    private void mix(long value) {
      hash = XXH64.hashLong(value, hash);
    }

    private void mix(byte[] bytes) {
      hash = XXH64.hashUnsafeBytes(bytes, Platform.BYTE_ARRAY_OFFSET, bytes.length, hash);
    }
  }
}
