package dev.faro.operator.sort;

import dev.faro.operator.spill.RowSource;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;

/** Several sorted sources as one. Of rows that tie, those of an earlier source come first. */
final class MergedRows implements RowSource {
  private static final class Head {
    final RowSource source;
    final int rank;
    UnsafeRow row;

    Head(RowSource source, int rank, UnsafeRow row) {
      this.source = source;
      this.rank = rank;
      this.row = row;
    }
  }

  private final PriorityQueue<Head> heads;
  private @Nullable Head latest;

  MergedRows(List<RowSource> sources, Comparator<InternalRow> order) throws IOException {
    heads =
        new PriorityQueue<>(
            (a, b) -> {
              int byRow = order.compare(a.row, b.row);
              return byRow != 0 ? byRow : Integer.compare(a.rank, b.rank);
            });
    for (int rank = 0; rank < sources.size(); rank++) {
      UnsafeRow first = sources.get(rank).next();
      if (first != null) {
        heads.add(new Head(sources.get(rank), rank, first));
      }
    }
  }

  @Override
  public @Nullable UnsafeRow next() throws IOException {
    if (latest != null) {
      UnsafeRow following = latest.source.next();
      if (following != null) {
        latest.row = following;
        heads.add(latest);
      }
    }
    latest = heads.poll();
    return latest == null ? null : latest.row;
  }
}
