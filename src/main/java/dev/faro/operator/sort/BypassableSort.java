package dev.faro.operator.sort;

import dev.faro.column.Table;
import dev.faro.operator.Operator;
import dev.faro.operator.ReductionTrial;
import dev.faro.operator.TableStream;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Runs a {@link Sort} that reduces groups before an exchange, and passes rows on unsorted while a
 * {@link ReductionTrial} finds that it would keep nearly all of them. The rows of one group stay in
 * the order of their arrival.
 */
public final class BypassableSort implements Operator {
  private final TableStream input;
  private final List<Integer> groupKeys;
  private final ReductionTrial trial;
  private final Function<TableStream, Sort> newSort;

  /** The first sort takes the rows of the trial, and a second may take the last rows. */
  private final List<Sort> sorts = new CopyOnWriteArrayList<>();

  private @Nullable Sort current;
  private volatile boolean ended;
  private long bypassedRows;

  public BypassableSort(
      TableStream input,
      List<Integer> groupKeys,
      ReductionTrial trial,
      Function<TableStream, Sort> newSort) {
    this.input = input;
    this.groupKeys = groupKeys;
    this.trial = trial;
    this.newSort = newSort;
  }

  @Override
  public @Nullable Table next() throws IOException {
    while (true) {
      Table reduced = current == null ? null : current.next();
      if (reduced != null || ended) {
        return reduced;
      } else if (trial.isReducing()) {
        current = newSort.apply(new RowsToReduce());
        sorts.add(current);
      } else {
        current = null;
        Table batch = read();
        bypassedRows += batch == null ? 0 : batch.rows();
        return batch;
      }
    }
  }

  @Override
  public Stats stats() {
    List<Stats> all = sorts.stream().map(Sort::stats).toList();
    return new Stats(
        all.stream().mapToLong(Stats::inputRows).sum(),
        all.stream().mapToLong(Stats::outputRows).sum() + bypassedRows,
        all.stream().mapToLong(Stats::nanos).sum(),
        all.stream().mapToLong(Stats::peakBytes).max().orElse(0),
        all.stream().mapToLong(Stats::spilledBytes).sum(),
        bypassedRows);
  }

  @Override
  public void close() {
    ended = true;
    sorts.forEach(Sort::close);
    input.close();
  }

  private @Nullable Table read() throws IOException {
    Table batch = input.next();
    if (batch == null) {
      ended = true;
    } else if (trial.isUndecided()) {
      long[] hashes = new long[batch.rows()];
      groupKeys.forEach(key -> batch.columns().get(key).hash(0, hashes.length, hashes));
      for (int row = 0; row < hashes.length && trial.isUndecided(); row++) {
        trial.add((int) hashes[row]);
      }
    }
    return batch;
  }

  /** The input, up to the point at which rows start to bypass the sort. */
  private final class RowsToReduce implements TableStream {
    @Override
    public @Nullable Table next() throws IOException {
      return trial.isReducing() ? read() : null;
    }

    /** The input outlives this part of it. */
    @Override
    public void close() {}
  }
}
