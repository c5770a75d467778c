package dev.faro.sql.partialaggregate;

import dev.faro.config.Setting;
import dev.faro.config.Settings;
import dev.faro.operator.Operator;
import dev.faro.operator.ReductionTrial;
import dev.faro.operator.TableStream;
import dev.faro.operator.key.SortKey;
import dev.faro.operator.sort.BypassableSort;
import dev.faro.operator.sort.Sort;
import dev.faro.shim.sql.RowChecksums;
import dev.faro.sql.safety.DeterministicOutput;
import java.io.Serializable;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.faro.FaroExchangeExec;

/**
 * Lets rows bypass the sort that a partial sort aggregate or a top-k needs before an exchange.
 *
 * @param trialRows the number of rows between two of a task's decisions, or zero for no bypass
 */
public record SortBypass(int trialRows) implements Serializable {
  public static final SortBypass NEVER = new SortBypass(0);

  /** Returns the bypass of an operator directly below the exchange, which reads this input. */
  public static SortBypass below(
      FaroExchangeExec exchange, SparkPlan input, Setting.Source settings) {
    // Which rows bypass depends on their order, and Spark takes a new checksum for a new result.
    return exchange.getTagValue(AllowSortBypass.ALLOWED).isDefined()
            && (DeterministicOutput.hasSameOrder(input) || !RowChecksums.areWanted(exchange.conf()))
        ? new SortBypass(Settings.COMBINE_TRIAL_ROWS.from(settings))
        : NEVER;
  }

  /**
   * Starts the operator of one partition.
   *
   * @param rowsPerGroup how many rows of each group the sort keeps
   */
  public Operator start(
      TableStream input,
      List<SortKey> groupKeys,
      int rowsPerGroup,
      Function<TableStream, Sort> newSort) {
    return trialRows == 0
        ? newSort.apply(input)
        : new BypassableSort(
            input,
            groupKeys.stream().map(SortKey::ordinal).toList(),
            new ReductionTrial(trialRows, rowsPerGroup, () -> true),
            newSort);
  }
}
