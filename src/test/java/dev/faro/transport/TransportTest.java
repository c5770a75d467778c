package dev.faro.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.faro.shaded.arrow.flight.CallOption;
import dev.faro.shaded.arrow.flight.Criteria;
import dev.faro.shaded.arrow.flight.FlightClient;
import dev.faro.shaded.arrow.flight.FlightRuntimeException;
import dev.faro.shaded.arrow.flight.FlightStatusCode;
import dev.faro.shaded.arrow.flight.Location;
import dev.faro.shaded.arrow.flight.Ticket;
import dev.faro.shaded.arrow.memory.RootAllocator;
import dev.faro.testing.faults.Transports;
import dev.faro.testing.faults.Wait;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.SparkConf;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class TransportTest {
  private static final String HOST = "127.0.0.1";
  private static final byte[] REQUEST = {1, 2, 3};
  private static final ReadTimeouts PATIENT = new ReadTimeouts(Wait.DEADLINE, () -> false);

  private final Secret secret = Secret.random();
  private final Transport server = new Transport(secret);
  private final Transport client = new Transport(secret);
  private final AtomicInteger opened = new AtomicInteger();
  private final AtomicInteger sent = new AtomicInteger();
  private final CountDownLatch feedClosed = new CountDownLatch(1);

  @AfterEach
  void leavesNoMemoryOrThreads() {
    Wait.until(
        "buffers to be freed",
        () -> Transports.allocatedBytes(client) + Transports.allocatedBytes(server) == 0);
    client.close();
    server.close();
    Wait.until(
        "threads to end",
        () ->
            Thread.getAllStackTraces().keySet().stream()
                .noneMatch(thread -> thread.getName().startsWith("faro-flight")));
  }

  @Test
  void aReplyComesWholeAndInOrder() throws Exception {
    try (ResponseStream reply = client.download(HOST, serve(40, true), REQUEST, PATIENT)) {
      for (int chunk = 0; chunk < 40; chunk++) {
        assertThat(ByteBuffer.wrap(reply.readNBytes(ResponseBody.CHUNK_BYTES)).getInt())
            .isEqualTo(chunk);
      }
      assertThat(reply.read()).isEqualTo(-1);
    }
    Wait.on(feedClosed);
  }

  @Test
  void readingAllThatHasComeDoesNotWaitForMore() throws Exception {
    try (ResponseStream reply = client.download(HOST, serve(1, false), REQUEST, PATIENT)) {
      assertThat(reply.readNBytes(ResponseBody.CHUNK_BYTES)).hasSize(ResponseBody.CHUNK_BYTES);
      assertThat(reply.read(new byte[0])).isZero();
    }
  }

  @Test
  void aReaderThatIsInterruptedAsItsCallEndsLeavesNothing() throws Exception {
    int port = serve(1, false);
    for (int call = 0; call < 300; call++) {
      ResponseStream reply = client.download(HOST, port, REQUEST, PATIENT);
      reply.skipNBytes(ResponseBody.CHUNK_BYTES);
      FutureTask<Integer> read = new FutureTask<>(reply::read);
      Thread reader = new Thread(read);
      reader.start();
      while (reader.getState() != Thread.State.WAITING) {
        Thread.onSpinWait();
      }
      reply.close();
      reader.interrupt();
      assertThatThrownBy(read::get).hasCauseInstanceOf(IOException.class);
    }
    Wait.until("every chunk to be freed", () -> Transports.allocatedBytes(client) == 0);
  }

  @Test
  void aSlowReaderHoldsTheServerBack() throws Exception {
    // The client's buffer, and two chunks in the server's.
    int mostAhead = ResponseStream.MAX_BUFFERED_BYTES / ResponseBody.CHUNK_BYTES + 2;
    try (ResponseStream reply = client.download(HOST, serve(10_000, true), REQUEST, PATIENT)) {
      Wait.until("the call to prefetch", () -> sent.get() >= 5);
      for (int read = 1; read <= 200; read++) {
        reply.skipNBytes(ResponseBody.CHUNK_BYTES);
        assertThat(sent.get() - read).isLessThanOrEqualTo(mostAhead);
      }
    }
    Wait.on(feedClosed);
  }

  @Test
  void aCallThatIsNotReadDelaysNoOtherOnItsConnection() throws Exception {
    int port = serve(100, true);
    try (ResponseStream idle = client.download(HOST, port, REQUEST, PATIENT);
        ResponseStream busy = client.download(HOST, port, REQUEST, PATIENT)) {
      assertThat(busy.readAllBytes()).hasSize(100 * ResponseBody.CHUNK_BYTES);
      assertThat(idle.read()).isZero();
      assertThat(Transports.openConnections(client)).isOne();
    }
  }

  @Test
  void refusesEveryCallWithoutTheSecret() throws Exception {
    Location location = Location.forGrpcInsecure(HOST, serve(1, true));
    CallOption wrong = new RequestAuthenticator(Secret.random()).forRequest(REQUEST);
    CallOption overheard = new RequestAuthenticator(secret).forRequest(new byte[] {9});
    try (RootAllocator allocator = new RootAllocator();
        FlightClient stranger = FlightClient.builder(allocator, location).build()) {
      assertRefused(() -> stranger.getStream(new Ticket(REQUEST)).next());
      assertRefused(() -> stranger.getStream(new Ticket(REQUEST), wrong).next());
      assertRefused(() -> stranger.getStream(new Ticket(REQUEST), overheard).next());
      assertRefused(() -> stranger.listFlights(Criteria.ALL).iterator().hasNext());
      assertRefused(() -> stranger.listActions(wrong).iterator().hasNext());
    }
    assertThat(opened).hasValue(0);
  }

  @Test
  void aServerThatDiesInAReplyIsAnErrorAndNoEnd() throws Exception {
    try (ResponseStream reply = client.download(HOST, serve(1, false), REQUEST, PATIENT)) {
      reply.skipNBytes(ResponseBody.CHUNK_BYTES);
      server.close();
      assertThatThrownBy(reply::read).isInstanceOf(IOException.class).hasMessageContaining(HOST);
      assertThatThrownBy(reply::read).isInstanceOf(IOException.class);
    }
    assertThat(Transports.openConnections(client)).isZero();
  }

  @Test
  void aStalledServerIsAnError() throws Exception {
    ReadTimeouts brief = new ReadTimeouts(Duration.ofMillis(200), () -> false);
    // It takes the connection and never speaks, as a paused process does.
    try (ServerSocket mute = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        ResponseStream reply = client.download(HOST, mute.getLocalPort(), REQUEST, brief)) {
      assertThatThrownBy(reply::read).hasMessageContaining("sent nothing for 200 ms");
    }
  }

  @Test
  void aKilledTaskStopsWaiting() throws Exception {
    AtomicBoolean killed = new AtomicBoolean();
    ReadTimeouts endless = new ReadTimeouts(Duration.ofDays(1), killed::get);
    try (ResponseStream reply = client.download(HOST, serve(0, false), REQUEST, endless)) {
      Future<Integer> read = Wait.inBackground(reply::read);
      Wait.until("the call to arrive", () -> opened.get() == 1);
      killed.set(true);
      assertThatThrownBy(() -> Wait.result(read)).hasMessageContaining("abandoned");
    }
    Wait.on(feedClosed);
  }

  @Test
  void aFailingFeedIsAnError() throws Exception {
    int port =
        server.serve(
            HOST,
            0,
            new SparkConf(),
            (request, wake) -> {
              throw new IOException("the disk is gone");
            });
    try (ResponseStream reply = client.download(HOST, port, REQUEST, PATIENT)) {
      assertThatThrownBy(reply::read).hasMessageContaining("the disk is gone");
    }
  }

  @Test
  void aTakenPortIsPassedOver() {
    int taken = serve(0, true);
    assertThat(server.serve(HOST, taken, new SparkConf(), (request, wake) -> null))
        .isBetween(taken + 1, taken + 100);
    SparkConf noRetries = new SparkConf().set("spark.port.maxRetries", "0");
    assertThatThrownBy(() -> server.serve(HOST, taken, noRetries, (request, wake) -> null))
        .hasMessageContaining("FaroFlight")
        .hasMessageContaining("spark.port.maxRetries");
  }

  private static void assertRefused(ThrowingCallable call) {
    assertThatThrownBy(call)
        .isInstanceOfSatisfying(
            FlightRuntimeException.class,
            e -> assertThat(e.status().code()).isEqualTo(FlightStatusCode.UNAUTHENTICATED));
  }

  /** Each reply has this many chunks, which start with their number. */
  private int serve(int chunks, boolean ends) {
    return server.serve(
        HOST,
        0,
        new SparkConf(),
        (request, wake) -> {
          opened.incrementAndGet();
          return new ResponseBody() {
            private int next;

            @Override
            public ByteBuffer poll() {
              if (next == chunks) {
                return null;
              }
              sent.incrementAndGet();
              return ByteBuffer.allocate(CHUNK_BYTES).putInt(0, next++);
            }

            @Override
            public boolean hasEnded() {
              return ends;
            }

            @Override
            public void close() {
              feedClosed.countDown();
            }
          };
        });
  }
}
