package dev.faro.shim.sql;

import java.util.Set;
import org.apache.spark.sql.types.DataType;

/**
 * Recognizes the SQL data types that only newer Spark versions have. They are matched by class
 * name, since Faro needs to know only how a row stores them.
 */
public final class NewerTypes {
  private static final String PACKAGE = DataType.class.getPackageName() + ".";

  private NewerTypes() {}

  /** Whether a row stores this type as it stores a binary value. */
  public static boolean isOpaqueBytes(DataType type) {
    return isOneOf(type, Set.of("VariantType", "VariantType$", "GeometryType", "GeographyType"));
  }

  /** Whether this is the time-of-day type, which a row stores as a long. */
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
