package dev.faro.spi;

import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads from a backend the committed map output that a reduce task asks for in a {@link
 * ReadRequest}. It returns each frame once, in any order. Faro puts the frames of each block back
 * in order, and must spill if many arrive early. One thread reads at a time. A call that blocks
 * must end soon after Spark kills the task.
 */
public interface FrameSource extends AutoCloseable {
  /**
   * A part is a stream of whole frames, one after another, which the source owns. An {@link
   * IOException} from it counts as lost map output, unless an {@link Error}, an interrupt or an
   * {@link OutputNotReadyException} caused it. Any other exception fails only this task.
   *
   * @param origin any block whose location holds these bytes, which is reported in the fetch
   *     failure if they are damaged
   */
  record Part(InputStream frames, Block origin) {}

  /**
   * Returns the next part, or null if there is none. The previous part has been read to its end.
   *
   * @throws LostOutputException if the map stage must run again; other errors fail only this task
   */
  @Nullable Part next() throws IOException;

  /**
   * Returns the requests that this source has made to an object store so far. Any thread may call
   * this.
   */
  default Requests requests() {
    return Requests.NONE;
  }

  /**
   * Releases all resources. It may be called before the end, from another thread, and repeatedly.
   */
  @Override
  void close() throws IOException;
}
