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

/** Another executor's lane. Flight can only block, so a thread waits on the call. */
final class RemotePartitionQueue implements FrameQueue {
  private static final int FRAMES_AHEAD = 4;

  /** A quiet stream is no fault. Spark notices a stalled executor, and ends the job. */
  private static final ReadTimeouts ENDLESS =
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
    RemotePartitionQueue lane =
        new RemotePartitionQueue(
            transport.download(from.host(), from.port(), request, ENDLESS), wake);
    lane.receiver.setDaemon(true);
    lane.receiver.start();
    return lane;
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
        // Unlike an array of that length, this allocates only as bytes come.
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
