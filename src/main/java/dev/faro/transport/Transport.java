package dev.faro.transport;

import dev.faro.shaded.arrow.flight.FlightClient;
import dev.faro.shaded.arrow.flight.FlightGrpcUtils;
import dev.faro.shaded.arrow.flight.FlightServer;
import dev.faro.shaded.arrow.flight.Location;
import dev.faro.shaded.arrow.flight.NoOpFlightProducer;
import dev.faro.shaded.arrow.flight.Ticket;
import dev.faro.shaded.arrow.memory.BufferAllocator;
import dev.faro.shaded.arrow.memory.RootAllocator;
import dev.faro.shaded.grpc.ManagedChannel;
import dev.faro.shaded.grpc.netty.NettyChannelBuilder;
import dev.faro.shaded.netty.channel.EventLoopGroup;
import dev.faro.shaded.netty.channel.nio.NioEventLoopGroup;
import dev.faro.shaded.netty.channel.socket.nio.NioServerSocketChannel;
import dev.faro.shaded.netty.util.concurrent.DefaultThreadFactory;
import dev.faro.shim.Scala;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.util.ThreadUtils;
import org.apache.spark.util.Utils;
import scala.Tuple2;

/**
 * One executor's Arrow Flight server and its connections to other executors' servers, all
 * authenticated with one secret.
 */
public final class Transport implements AutoCloseable {
  private static final int CORES = Runtime.getRuntime().availableProcessors();
  private static final int MAX_EVENT_LOOPS = 8;
  private static final int MIN_WORKERS = 8;
  private static final int IDLE_SECONDS = 60;
  private static final int MAX_HEADER_BYTES = 8 << 10;
  private static final int MAX_REQUEST_BYTES = 64 << 20;

  private record Connection(ManagedChannel channel, FlightClient client) {}

  private final RequestAuthenticator authenticator;
  private final BufferAllocator allocator = new RootAllocator();
  private final EventLoopGroup eventLoops;
  private final ExecutorService workers;
  private final Map<InetSocketAddress, Connection> connections = new ConcurrentHashMap<>();
  private final List<FlightServer> servers = new ArrayList<>();

  public Transport(Secret secret) {
    authenticator = new RequestAuthenticator(secret);
    eventLoops =
        new NioEventLoopGroup(
            Math.min(MAX_EVENT_LOOPS, CORES), new DefaultThreadFactory("faro-flight-io", true));
    workers =
        ThreadUtils.newDaemonCachedThreadPool(
            "faro-flight", Math.max(MIN_WORKERS, CORES), IDLE_SECONDS);
  }

  /**
   * Returns the address that Spark's block transfer service binds, which may differ from the one
   * that it advertises.
   */
  public static String bindAddress(SparkEnv env) {
    try {
      return (String)
          FieldUtils.readField(
              env.blockManager().blockTransferService(), "bindAddress", /* forceAccess= */ true);
    } catch (IllegalAccessException e) {
      throw Scala.raise(e);
    }
  }

  /**
   * Starts a server on one address, and returns its port.
   *
   * @param port the first port to try, or 0 for any; {@code spark.port.maxRetries} says how many
   *     more are tried
   */
  public synchronized int serve(String host, int port, SparkConf conf, ResponseBody.Opener opener) {
    Tuple2<FlightServer, Object> started =
        Utils.startServiceOnPort(
            port,
            candidate -> {
              FlightServer server = start(host, (Integer) candidate, opener);
              return new Tuple2<FlightServer, Object>(server, server.getPort());
            },
            conf,
            "FaroFlight");
    servers.add(started._1());
    return started._1().getPort();
  }

  /** Sends a request, and returns its response, which is prefetched in the background. */
  public ResponseStream download(String host, int port, byte[] request, ReadTimeouts timeouts) {
    InetSocketAddress server = InetSocketAddress.createUnresolved(host, port);
    Connection connection = connections.computeIfAbsent(server, this::connect);
    return new ResponseStream(
        connection.client.getStream(new Ticket(request), authenticator.forRequest(request)),
        host + ":" + port,
        timeouts,
        eventLoops,
        workers,
        () -> {
          // Drop a broken channel: it refuses calls during its backoff, even if its server has come
          // back.
          if (connections.remove(server, connection)) {
            connection.channel.shutdown();
          }
        });
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // The daemon threads end by themselves.
  public synchronized void close() {
    connections.values().forEach(connection -> connection.channel.shutdownNow());
    connections.clear();
    servers.forEach(FlightServer::shutdown);
    eventLoops.shutdownGracefully(0, 1, TimeUnit.SECONDS).addListener(ended -> workers.shutdown());
  }

  private FlightServer start(String host, int port, ResponseBody.Opener opener) {
    NoOpFlightProducer producer =
        new NoOpFlightProducer() {
          @Override
          public void getStream(CallContext context, Ticket ticket, ServerStreamListener call) {
            RequestAuthenticator.requireFor(ticket.getBytes(), context.peerIdentity());
            new ResponseSender(call, allocator).start(opener, ticket.getBytes());
          }
        };
    try {
      return FlightServer.builder(allocator, Location.forGrpcInsecure(host, port), producer)
          .headerAuthenticator(authenticator)
          .executor(workers)
          .setMaxHeaderListSize(MAX_HEADER_BYTES)
          .maxInboundMessageSize(MAX_REQUEST_BYTES)
          .backpressureThreshold(ResponseBody.CHUNK_BYTES)
          .transportHint("netty.channelType", NioServerSocketChannel.class)
          .transportHint("netty.bossEventLoopGroup", eventLoops)
          .transportHint("netty.workerEventLoopGroup", eventLoops)
          .build()
          .start();
    } catch (IOException e) {
      throw Scala.raise(e);
    }
  }

  private Connection connect(InetSocketAddress server) {
    // A resolved address, unlike a host name, is not sent through the JVM's HTTP proxy.
    ManagedChannel channel =
        NettyChannelBuilder.forAddress(
                new InetSocketAddress(server.getHostString(), server.getPort()))
            .usePlaintext()
            .eventLoopGroup(eventLoops)
            .channelFactory(LargeHttp2Frames::newChannel)
            .directExecutor()
            .disableRetry()
            .flowControlWindow(ResponseStream.WINDOW_BYTES)
            .build();
    return new Connection(channel, FlightGrpcUtils.createFlightClient(allocator, channel));
  }
}
