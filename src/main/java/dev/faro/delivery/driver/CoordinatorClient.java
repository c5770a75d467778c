package dev.faro.delivery.driver;

import dev.faro.delivery.GenerationAddress;
import dev.faro.delivery.MapOutput;
import dev.faro.delivery.SupersededException;
import dev.faro.spi.Block;
import dev.faro.spi.Generation;
import dev.faro.spi.LostOutputException;
import dev.faro.util.DriverEndpoint;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.rpc.RpcEndpointRef;
import org.apache.spark.storage.BlockManagerId;
import org.apache.spark.util.RpcUtils;

/**
 * Sends an executor's RPC requests about remote shuffles to the driver's {@link
 * CoordinatorEndpoint}.
 */
public final class CoordinatorClient {
  private final RpcEndpointRef endpoint;

  public CoordinatorClient(SparkEnv env) {
    endpoint = RpcUtils.makeDriverRef(CoordinatorEndpoint.NAME, env.conf(), env.rpcEnv());
  }

  /**
   * Returns the generation that a map task must write to. It waits for as long as the service takes
   * to register it, unless the task is killed.
   */
  public Generation begin(int shuffleId, TaskContext task) {
    Object reply =
        DriverEndpoint.await(
            endpoint,
            task,
            CoordinatorEndpoint.BEGIN,
            shuffleId,
            task.stageId(),
            task.stageAttemptNumber());
    return generation(shuffleId, (List<?>) unlessRefused(reply));
  }

  public MapOutput claim(Generation generation, int mapIndex, MapOutput output) {
    Object reply =
        ask(
            CoordinatorEndpoint.CLAIM,
            generation.shuffleId(),
            generation.id(),
            mapIndex,
            output.toMessage());
    return MapOutput.fromMessage((List<?>) reply);
  }

  /**
   * Returns the generation that holds a block, and throws unless all of the shuffle's map output is
   * in it.
   */
  public Generation read(int shuffleId, Block block) throws LostOutputException {
    Object reply =
        ask(CoordinatorEndpoint.READ, shuffleId, GenerationAddress.idOf(block.location()));
    if (reply instanceof Integer stale) {
      BlockManagerId location =
          stale == GenerationAddress.idOf(block.location())
              ? block.location()
              : GenerationAddress.of(stale);
      throw new LostOutputException(
          new Block(location, block.attempt(), block.partition(), 0),
          "generation "
              + stale
              + " (a stored copy) is no longer the whole of the shuffle's map output",
          null);
    }
    return generation(shuffleId, (List<?>) reply);
  }

  public List<Integer> findRemoved(Map<Integer, Integer> shuffleOfGeneration) {
    List<?> reply =
        (List<?>) ask(CoordinatorEndpoint.FIND_REMOVED, new HashMap<>(shuffleOfGeneration));
    return reply.stream().map(Integer.class::cast).toList();
  }

  public byte[] sealKey() {
    return (byte[]) ask(CoordinatorEndpoint.SEAL_KEY);
  }

  private Object ask(Object... request) {
    return unlessRefused(DriverEndpoint.ask(endpoint, request));
  }

  private static Object unlessRefused(Object reply) {
    if (reply instanceof String refusal) {
      throw new SupersededException(refusal);
    }
    return reply;
  }

  private static Generation generation(int shuffleId, List<?> fields) {
    Map<String, String> properties = new HashMap<>();
    ((Map<?, ?>) fields.get(3))
        .forEach((key, value) -> properties.put((String) key, (String) value));
    return new Generation(
        (Integer) fields.get(0),
        shuffleId,
        (Integer) fields.get(1),
        (Integer) fields.get(2),
        Map.copyOf(properties));
  }
}
