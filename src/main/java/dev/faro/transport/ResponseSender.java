package dev.faro.transport;

import dev.faro.shaded.arrow.flight.CallStatus;
import dev.faro.shaded.arrow.flight.FlightProducer.ServerStreamListener;
import dev.faro.shaded.arrow.memory.ArrowBuf;
import dev.faro.shaded.arrow.memory.BufferAllocator;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The server's side of one Arrow Flight call, which sends a {@link ResponseBody} under gRPC's
 * backpressure. It sends only while the call is ready for more, so a slow client blocks no thread.
 */
final class ResponseSender {
  private final ServerStreamListener call;
  private final BufferAllocator allocator;
  private @Nullable ResponseBody body;

  ResponseSender(ServerStreamListener call, BufferAllocator allocator) {
    this.call = call;
    this.allocator = allocator;
  }

  synchronized void start(ResponseBody.Opener opener, byte[] request) {
    call.setOnReadyHandler(this::sendWhileReady);
    call.setOnCancelHandler(this::release);
    try {
      body = opener.open(ByteBuffer.wrap(request), this::sendWhileReady);
    } catch (IllegalArgumentException refused) {
      fail(CallStatus.UNAUTHORIZED, refused);
    } catch (IOException | RuntimeException e) {
      fail(CallStatus.INTERNAL, e);
    }
    sendWhileReady();
  }

  private synchronized void sendWhileReady() {
    try {
      for (ResponseBody open = body; open != null && call.isReady(); open = body) {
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

  /** Sends a chunk as a message's metadata, which Flight passes on without parsing. */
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
    ResponseBody open = body;
    body = null;
    if (open != null) {
      open.close();
    }
  }
}
