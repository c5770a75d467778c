package dev.faro.backend.common;

import dev.faro.spi.FrameSource;
import dev.faro.spi.ReadRequest;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Reads one reduce task's frames from a remote shuffle service. A client thread prefetches them,
 * and the task sees a single stream.
 */
public final class ServiceSource implements FrameSource {
  /** Copies every frame of a request to a pipe, on a client thread. */
  public interface Reader {
    void readAll(PrefetchStream pipe) throws IOException, InterruptedException;
  }

  private final ReadRequest request;
  private final PrefetchStream pipe;
  private boolean opened;

  private ServiceSource(ReadRequest request) {
    this.request = request;
    this.pipe = new PrefetchStream(request.task(), request.metrics());
  }

  public static FrameSource start(ReadRequest request, ClientThreads threads, Reader reader) {
    ServiceSource source = new ServiceSource(request);
    threads.execute(() -> source.pipe.fill(() -> reader.readAll(source.pipe)));
    return source;
  }

  @Override
  public @Nullable Part next() {
    if (opened) {
      return null;
    }
    opened = true;
    request.metrics().incRemoteBlocksFetched(request.blocks().size());
    return new Part(pipe, request.blocks().get(0));
  }

  @Override
  public void close() {
    pipe.close();
  }
}
