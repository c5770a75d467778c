package dev.faro.delivery.driver;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.faro.delivery.MapOutput;
import dev.faro.delivery.SupersededException;
import dev.faro.spi.Generation;
import dev.faro.util.DriverEndpoint;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import org.apache.spark.rpc.RpcEnv;

/**
 * This RPC endpoint on the driver tells tasks which stored copy of a remote shuffle to use, and
 * which map attempt is read. It answers {@link CoordinatorClient}, and a reply that is a string is
 * an error message.
 */
public final class CoordinatorEndpoint {
  static final String NAME = "FaroCoordinator";
  static final String BEGIN = "begin";
  static final String CLAIM = "claim";
  static final String SEAL_KEY = "sealKey";
  static final String READ = "read";
  static final String FIND_REMOVED = "findRemoved";

  private static final int SEAL_KEY_BYTES = 32;

  private final RemoteShuffles shuffles;

  /**
   * This encryption key is used only if Spark has no I/O encryption key. It is sent only to
   * executors that ask for it.
   */
  private final byte[] sealKey = new byte[SEAL_KEY_BYTES];

  private CoordinatorEndpoint(RemoteShuffles shuffles) {
    this.shuffles = shuffles;
    new SecureRandom().nextBytes(sealKey);
  }

  public static void start(RpcEnv rpcEnv, RemoteShuffles shuffles) {
    DriverEndpoint.start(rpcEnv, NAME, new CoordinatorEndpoint(shuffles)::answerOrRefuse);
  }

  private CompletableFuture<Object> answerOrRefuse(List<?> request) {
    try {
      return answer(request);
    } catch (SupersededException refusal) {
      return completedFuture(String.valueOf(refusal.getMessage()));
    }
  }

  private CompletableFuture<Object> answer(List<?> request) {
    String verb = (String) request.get(0);
    return switch (verb) {
      case BEGIN ->
          DriverEndpoint.held(
              shuffle(request).begin(new StageAttempt(intAt(request, 2), intAt(request, 3))),
              CoordinatorEndpoint::describe);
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

  /**
   * Returns the generation's fields, or the id of a generation that the task must report as lost.
   */
  private static Object read(RemoteShuffle shuffle, int generationId) {
    Generation generation = shuffle.current();
    OptionalInt stale = shuffle.obstacleToReading(generationId);
    return generation == null || stale.isPresent()
        ? Integer.valueOf(stale.orElse(generationId))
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
