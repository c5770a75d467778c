package dev.faro.tools.race;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.faro.testing.Answer;
import dev.faro.testing.FinalPlan;
import dev.faro.testing.RowDigest;
import java.util.List;
import java.util.Map;

/** What a tool and a contender's JVM say to each other: a line of JSON each way, in turn. */
public final class Protocol {
  public static final ObjectMapper JSON = new ObjectMapper();

  /** Sets replies apart from what the JVM itself may print. */
  static final String REPLY_PREFIX = "reply: ";

  @JsonTypeInfo(use = JsonTypeInfo.Id.CLASS)
  sealed interface Request {}

  @JsonTypeInfo(use = JsonTypeInfo.Id.CLASS)
  sealed interface Reply {}

  /** Starts Spark. {@code profileFile} is empty if no profile is wanted. */
  record Start(
      Map<String, String> settings, Map<String, String> tables, String scratch, String profileFile)
      implements Request {}

  /**
   * Undoes the last query's settings, and makes this the query that {@link Run} runs. The operation
   * may be null.
   */
  record Prepare(List<String> setup, String query, RddOperation operation) implements Request {}

  /** Does the same as {@link Prepare} for a statement that changes a table. */
  record PrepareWrite(TableWrite write) implements Request {}

  record Run(Sink sink) implements Request {}

  /** Asks for the answers of this many rows that the query allows. */
  record Rank(int length) implements Request {}

  enum Sink {
    NOOP,
    CHECKSUM,
    ROWS
  }

  record Ready(List<String> warnings) implements Reply {}

  public record Timed(Measurement measurement, FinalPlan plan) implements Reply {}

  record Answered(Answer answer) implements Reply {}

  record Collected(List<RowDigest> rows) implements Reply {}

  record Ranked(Ranking ranking) implements Reply {}

  record Failed(String cause, boolean isBadSql) implements Reply {}

  private Protocol() {}
}
