package dev.faro.delivery.driver;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.faro.delivery.MapOutput;
import dev.faro.delivery.SupersededException;
import dev.faro.spi.Generation;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.spark.rpc.RpcCallContext;
import org.apache.spark.rpc.RpcEndpoint;
import org.apache.spark.rpc.RpcEnv;
import org.apache.spark.util.ThreadUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.PartialFunction;
import scala.runtime.AbstractPartialFunction;
import scala.runtime.BoxedUnit;

/**
 * Answers {@link CoordinatorClient} over Spark's own RPC, and so with Spark's authentication. A
 * request is a list of a verb and its arguments, of the JDK's and Spark's types only. A reply that
 * is a string is a refusal.
 */
public final class CoordinatorEndpoint implements RpcEndpoint {
  static final String NAME = "FaroCoordinator";
  static final String BEGIN = "begin";
  static final String CLAIM = "claim";
  static final String SEAL_KEY = "sealKey";
  static final String READ = "read";
  static final String FIND_REMOVED = "findRemoved";

  /** The reply to {@link #BEGIN} while the service is at work, upon which the task asks again. */
  static final Boolean NOT_YET = false;

  private static final Logger LOG = LoggerFactory.getLogger(CoordinatorEndpoint.class);
  private static final int SEAL_KEY_BYTES = 32;
  private static final int THREADS = 8;
  private static final int IDLE_SECONDS = 60;
  private static final int HOLD_SECONDS = 1;

  /** Answers walk a shuffle's map statuses, which would hold up Spark's few RPC threads. */
  private final ExecutorService threads =
      ThreadUtils.newDaemonCachedThreadPool("faro-coordinator", THREADS, IDLE_SECONDS);

  private final RpcEnv rpcEnv;
  private final RemoteShuffles shuffles;

  /** Used only if Spark has no key of its own. It goes nowhere but to executors that ask. */
  private final byte[] sealKey = new byte[SEAL_KEY_BYTES];

  private CoordinatorEndpoint(RpcEnv rpcEnv, RemoteShuffles shuffles) {
    this.rpcEnv = rpcEnv;
    this.shuffles = shuffles;
    new SecureRandom().nextBytes(sealKey);
  }

  public static void start(RpcEnv rpcEnv, RemoteShuffles shuffles) {
    rpcEnv.setupEndpoint(NAME, new CoordinatorEndpoint(rpcEnv, shuffles));
  }

  @Override
  public RpcEnv rpcEnv() {
    return rpcEnv;
  }

  @Override
  public PartialFunction<Object, BoxedUnit> receiveAndReply(RpcCallContext caller) {
    return new AbstractPartialFunction<>() {
      @Override
      public boolean isDefinedAt(Object request) {
        return request instanceof List<?>;
      }

      @Override
      public BoxedUnit apply(Object request) {
        reply((List<?>) request, caller);
        return BoxedUnit.UNIT;
      }
    };
  }

  @Override
  public void onStop() {
    threads.shutdownNow();
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Every outcome goes to the caller.
  private void reply(List<?> request, RpcCallContext caller) {
    CompletableFuture.supplyAsync(() -> answer(request), threads)
        .thenCompose(Function.identity())
        .whenComplete(
            (answer, failure) -> {
              if (failure == null) {
                caller.reply(answer);
              } else if (failure.getCause() instanceof SupersededException refusal) {
                caller.reply(refusal.getMessage());
              } else {
                LOG.warn("Faro could not answer a task", failure.getCause());
                // The executor's RPC may not be able to load a backend's own exception.
                caller.sendFailure(new IllegalStateException(String.valueOf(failure.getCause())));
              }
            });
  }

  private CompletableFuture<Object> answer(List<?> request) {
    String verb = (String) request.get(0);
    return switch (verb) {
      case BEGIN ->
          shuffle(request)
              .begin(new StageAttempt(intAt(request, 2), intAt(request, 3)))
              .<Object>thenApply(CoordinatorEndpoint::describe)
              .completeOnTimeout(NOT_YET, HOLD_SECONDS, TimeUnit.SECONDS);
      case CLAIM -> completedFuture(claim(request).toMessage());
      case SEAL_KEY -> completedFuture(sealKey);
      case READ -> completedFuture(read(shuffle(request), intAt(request, 2)));
      case FIND_REMOVED -> completedFuture(findRemoved((Map<?, ?>) request.get(1)));
      default -> throw new IllegalArgumentException("Unknown request " + verb);
    };
  }

  private MapOutput claim(List<?> request) {
    MapOutput offered = MapOutput.fromMessage((List<?>) request.get(4));
    return shuffle(request).claim(intAt(request, 2), intAt(request, 3), offered);
  }

  /** The generation, or the id of one to report as lost. */
  private static Object read(RemoteShuffle shuffle, int generationId) {
    Generation generation = shuffle.current();
    OptionalInt obstacle = shuffle.obstacleToReading(generationId);
    return generation == null || obstacle.isPresent()
        ? Integer.valueOf(obstacle.orElse(generationId))
        : describe(generation);
  }

  private List<Integer> findRemoved(Map<?, ?> shuffleOfGeneration) {
    List<Integer> removed = new ArrayList<>();
    shuffleOfGeneration.forEach(
        (generationId, shuffleId) -> {
          RemoteShuffle shuffle = shuffles.find((Integer) shuffleId);
          if (shuffle == null || !shuffle.isCurrent((Integer) generationId)) {
            removed.add((Integer) generationId);
          }
        });
    return removed;
  }

  private RemoteShuffle shuffle(List<?> request) {
    RemoteShuffle shuffle = shuffles.find(intAt(request, 1));
    if (shuffle == null) {
      throw new SupersededException("Shuffle " + request.get(1) + " was removed while a task ran");
    }
    return shuffle;
  }

  private static List<Object> describe(Generation generation) {
    return List.of(
        generation.id(),
        generation.maps(),
        generation.partitions(),
        new HashMap<>(generation.properties()));
  }

  private static int intAt(List<?> request, int index) {
    return (Integer) request.get(index);
  }
}
