package dev.faro.transport;

import dev.faro.shaded.arrow.flight.CallStatus;
import dev.faro.shaded.arrow.flight.FlightProducer.ServerStreamListener;
import dev.faro.shaded.arrow.memory.ArrowBuf;
import dev.faro.shaded.arrow.memory.BufferAllocator;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Moves a feed into a call while the call has room, so a slow client holds no thread. */
final class ResponseSender {
  private final ServerStreamListener call;
  private final BufferAllocator allocator;
  private @Nullable ResponseBody feed;

  ResponseSender(ServerStreamListener call, BufferAllocator allocator) {
    this.call = call;
    this.allocator = allocator;
  }

  synchronized void start(ResponseBody.Opener opener, byte[] request) {
    call.setOnReadyHandler(this::pump);
    call.setOnCancelHandler(this::release);
    try {
      feed = opener.open(ByteBuffer.wrap(request), this::pump);
    } catch (IllegalArgumentException refused) {
      fail(CallStatus.UNAUTHORIZED, refused);
    } catch (IOException | RuntimeException e) {
      fail(CallStatus.INTERNAL, e);
    }
    pump();
  }

  private synchronized void pump() {
    try {
      for (ResponseBody open = feed; open != null && call.isReady(); open = feed) {
        ByteBuffer chunk = open.poll();
        if (chunk != null) {
          send(chunk);
        } else if (open.hasEnded()) {
          release();
          call.completed();
        } else {
          return;
        }
      }
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
      fail(CallStatus.INTERNAL, e);
    }
  }

  /** As a message's metadata, which Flight passes on without looking at it. */
  private void send(ByteBuffer chunk) {
    int length = chunk.remaining();
    ArrowBuf message = allocator.buffer(length);
    message.setBytes(0, chunk);
    call.putMetadata(message.writerIndex(length));
  }

  private void fail(CallStatus status, Throwable cause) {
    release();
    call.error(status.withDescription(String.valueOf(cause.getMessage())).toRuntimeException());
  }

  private synchronized void release() {
    ResponseBody open = feed;
    feed = null;
    if (open != null) {
      open.close();
    }
  }
}
