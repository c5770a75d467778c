package dev.faro.sql.partialaggregate;

import dev.faro.exchange.write.RowOutlet;
import java.io.IOException;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.faro.Bypass;
import org.apache.spark.sql.faro.Gate;
import org.apache.spark.sql.faro.Gates;

/**
 * Judges a partial aggregate by how many of a task's rows start a group. It goes on counting while
 * rows pass by, since keys may only repeat after many.
 *
 * @param inputKeepsOrder whether each attempt of a task meets its rows in one order
 */
public record AggregateBypass(int trialRows, boolean inputKeepsOrder, RowOutlet outlet)
    implements Gates {
  /** With more groups than this for each row, rows pass by. */
  private static final double USELESS = 0.9;

  /** With fewer, all later rows are combined. */
  private static final double USEFUL = 0.5;

  @Override
  public String label() {
    return "";
  }

  @Override
  public Gate open(SQLMetric passed) {
    return new Trial(passed);
  }

  private final class Trial implements Bypass {
    private final DistinctCount groups = new DistinctCount();
    private final SQLMetric passed;
    private long rows;
    private int rowsToVerdict = trialRows;
    private boolean watching = true;
    private boolean combining = true;

    Trial(SQLMetric passed) {
      this.passed = passed;
    }

    @Override
    public boolean isWatching() {
      return watching;
    }

    @Override
    public boolean admits(int hash) {
      groups.add(hash);
      if (--rowsToVerdict == 0) {
        judge();
      }
      return combining;
    }

    @Override
    public void send(UnsafeRow row) throws IOException {
      outlet.add(row);
      passed.add(1);
    }

    private void judge() {
      rows += trialRows;
      rowsToVerdict = trialRows;
      double groupsPerRow = groups.estimate() / rows;
      watching = groupsPerRow >= USEFUL && outlet.isOpen();
      combining = !watching || (combining && groupsPerRow <= USELESS);
    }
  }
}
