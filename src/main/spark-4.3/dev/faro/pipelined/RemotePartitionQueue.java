package dev.faro.pipelined;

import dev.faro.transport.ReadTimeouts;
import dev.faro.transport.ResponseStream;
import dev.faro.transport.Transport;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import org.apache.spark.StreamingShuffleTaskLocation;
import org.jspecify.annotations.Nullable;

/**
 * Receives one partition of a pipelined shuffle from another executor's {@link PartitionQueue},
 * over Arrow Flight. Flight has only blocking reads, so each call has a thread of its own.
 */
final class RemotePartitionQueue implements FrameQueue {
  private static final int FRAMES_AHEAD = 4;

  /**
   * There is no timeout, since an idle stream is normal. Spark detects a stalled executor, and ends
   * the job.
   */
  private static final ReadTimeouts NO_TIMEOUT =
      new ReadTimeouts(ChronoUnit.FOREVER.getDuration(), () -> false);

  private final BlockingQueue<byte[]> frames = new ArrayBlockingQueue<>(FRAMES_AHEAD);
  private final ResponseStream call;
  private final Runnable wake;
  private final Thread receiver =
      new Thread(null, this::receive, "faro-pipelined-receiver", 0, false);
  private volatile @Nullable Throwable failure;

  private RemotePartitionQueue(ResponseStream call, Runnable wake) {
    this.call = call;
    this.wake = wake;
  }

  static RemotePartitionQueue start(
      Transport transport, StreamingShuffleTaskLocation from, byte[] request, Runnable wake) {
    RemotePartitionQueue queue =
        new RemotePartitionQueue(
            transport.download(from.host(), from.port(), request, NO_TIMEOUT), wake);
    queue.receiver.setDaemon(true);
    queue.receiver.start();
    return queue;
  }

  @Override
  public byte @Nullable [] poll() throws IOException {
    Throwable cause = failure;
    byte[] frame = frames.poll();
    if (frame == null && cause != null) {
      throw new IOException(cause.getMessage(), cause);
    }
    return frame;
  }

  @Override
  public void close() {
    call.close();
    receiver.interrupt();
  }

  private void receive() {
    try {
      DataInputStream in = new DataInputStream(call);
      while (true) {
        int length = in.readInt();
        // readNBytes allocates only as bytes arrive, so a corrupt length cannot exhaust the heap.
        byte[] frame = in.readNBytes(length);
        if (frame.length < length) {
          throw new EOFException("the stream ends in the middle of a frame");
        }
        frames.put(frame);
        wake.run();
      }
    } catch (Throwable e) {
      failure = e;
      wake.run();
    }
  }
}
