package dev.faro.delivery.read;

import dev.faro.frame.FrameHeader;
import dev.faro.spi.Block;
import dev.faro.spi.LostOutputException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Verifies that a reduce task receives all of every shuffle block that Spark's map statuses list.
 * Each block must yield every frame up to its last, exactly once, from the map attempt that the
 * status names. No backend is trusted to ensure this.
 */
final class CompletenessCheck {
  private final Map<Long, BlockProgress> progressByBlock = new HashMap<>();

  CompletenessCheck(List<Block> blocks) {
    for (Block block : blocks) {
      progressByBlock.put(
          key(block.attempt().mapIndex(), block.partition()), new BlockProgress(block));
    }
  }

  /**
   * Records a frame before its rows are used. If the frame belongs to no expected block, {@code
   * origin} is reported as lost.
   *
   * @return whether every earlier frame of its block has arrived
   */
  boolean record(FrameHeader frame, Block origin) throws LostOutputException {
    BlockProgress progress = progressByBlock.get(key(frame.mapIndex(), frame.partition()));
    if (progress == null) {
      throw new LostOutputException(
          origin,
          "a frame of map %d for partition %d came, which this task does not read"
              .formatted(frame.mapIndex(), frame.partition()),
          null);
    }
    return progress.record(frame);
  }

  void requireComplete() throws LostOutputException {
    for (BlockProgress progress : progressByBlock.values()) {
      progress.requireComplete();
    }
  }

  private static long key(int mapIndex, int partition) {
    // Multiplying by an odd number keeps keys distinct, and stops Long.hashCode from colliding.
    return (((long) mapIndex << 32) | partition) * 0x9E3779B97F4A7C15L;
  }

  private static final class BlockProgress {
    private final Block block;

    /** Every frame with a lower sequence number has arrived. */
    private int next;

    /** These frames arrived before an earlier one. */
    private @Nullable Set<Integer> early;

    private int highest = -1;
    private boolean ended;

    BlockProgress(Block block) {
      this.block = block;
    }

    boolean record(FrameHeader frame) throws LostOutputException {
      int sequence = frame.sequence();
      if (frame.attemptId() != block.attempt().id()) {
        throw lost(
            "came from task %d, but Spark accepted task %d"
                .formatted(frame.attemptId(), block.attempt().id()),
            sequence);
      }
      if (sequence < next || (early != null && early.contains(sequence))) {
        throw lost("came twice", sequence);
      }
      if ((ended && sequence > highest) || (frame.last() && sequence < highest)) {
        throw lost("came after the last", Math.max(sequence, highest));
      }
      ended |= frame.last();
      highest = Math.max(highest, sequence);
      if (sequence == next) {
        do {
          next++;
        } while (early != null && early.remove(next));
        return true;
      }
      early = early == null ? new HashSet<>() : early;
      early.add(sequence);
      return false;
    }

    void requireComplete() throws LostOutputException {
      if (!ended || next <= highest) {
        throw lost("is missing", next);
      }
    }

    private LostOutputException lost(String what, int sequence) {
      return new LostOutputException(
          block,
          "frame %d of map %d for partition %d %s"
              .formatted(sequence, block.attempt().mapIndex(), block.partition(), what),
          null);
    }
  }
}
