package dev.faro.shim.sql;

import java.util.Set;
import org.apache.spark.sql.types.DataType;

/** Types that only some Spark lines have. They go by name, since Faro needs only their layout. */
public final class NewerTypes {
  private static final String PACKAGE = DataType.class.getPackageName() + ".";

  private NewerTypes() {}

  /** A row holds these as it holds a binary. */
  public static boolean isOpaqueBytes(DataType type) {
    return isOneOf(type, Set.of("VariantType", "VariantType$", "GeometryType", "GeographyType"));
  }

  /** A time of day, as a long. */
  public static boolean isTime(DataType type) {
    return isOneOf(type, Set.of("TimeType"));
  }

  public static boolean isNanosTimestamp(DataType type) {
    return isOneOf(type, Set.of("TimestampLTZNanosType", "TimestampNTZNanosType"));
  }

  private static boolean isOneOf(DataType type, Set<String> names) {
    String name = type.getClass().getName();
    return name.startsWith(PACKAGE) && names.contains(name.substring(PACKAGE.length()));
  }
}
