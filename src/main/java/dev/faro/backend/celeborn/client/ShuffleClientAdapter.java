package dev.faro.backend.celeborn.client;

import dev.faro.backend.celeborn.CelebornApi;
import dev.faro.backend.celeborn.CelebornApi.Attempt;
import dev.faro.spi.OutputNotReadyException;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import org.apache.commons.lang3.exception.ExceptionUtils;

/**
 * Calls Celeborn's {@code ShuffleClientImpl} by reflection to push and read map output, and hides
 * the differences between its versions.
 */
final class ShuffleClientAdapter implements CelebornApi.Client {
  /** The client uses a task id only to report lost data to its own shuffle manager. */
  private static final long NO_TASK_ID = -1;

  static final class Calls {
    /** This is true from Celeborn 0.6.0 on. */
    final boolean readTakesTaskId;

    /** This is true from Celeborn 0.6.2 on. */
    final boolean endTakesPartitions;

    final ReflectiveCall newUser;
    final ReflectiveCall create;
    final ReflectiveCall connect;
    final ReflectiveCall push;
    final ReflectiveCall merge;
    final ReflectiveCall pushMerged;
    final ReflectiveCall mapKey;
    final ReflectiveCall pushState;
    final ReflectiveCall mergedBatches;
    final ReflectiveCall awaitAcknowledgements;
    final ReflectiveCall mapperEnd;
    final ReflectiveCall cleanup;
    final ReflectiveCall locate;
    final ReflectiveCall read;
    final ReflectiveCall issueId;
    final ReflectiveCall cleanupShuffle;
    final ReflectiveCall shutdown;
    final Object noMetrics;

    Calls(ClassLoader loader, ClientClass conf, ClientClass user)
        throws ReflectiveOperationException {
      ClientClass client = ClientClass.find(loader, "client.ShuffleClientImpl");
      ClientClass state = ClientClass.find(loader, "common.write.PushState");
      Class<?> metrics = ClientClass.find(loader, "client.read.MetricsCallback").type();
      Class<?> i = int.class;
      newUser = user.constructor(String.class, String.class);
      create = client.constructor(String.class, conf.type(), user.type());
      connect = client.method("setupLifecycleManagerRef", String.class, i);
      push = client.method("pushData", i, i, i, i, byte[].class, i, i, i, i);
      merge = client.method("mergeData", i, i, i, i, byte[].class, i, i, i, i);
      pushMerged = client.method("pushMergedData", i, i, i);
      mapKey = ClientClass.find(loader, "common.util.Utils").staticMethod("makeMapKey", i, i, i);
      pushState = client.method("getPushState", String.class);
      mergedBatches = state.field("batchesMap");
      awaitAcknowledgements = state.method("limitZeroInFlight");
      Optional<ReflectiveCall> newerEnd = client.methodIfAny("mapperEnd", i, i, i, i, i);
      endTakesPartitions = newerEnd.isPresent();
      mapperEnd = endTakesPartitions ? newerEnd.get() : client.method("mapperEnd", i, i, i, i);
      Optional<ReflectiveCall> newerRead =
          client.methodIfAny("readPartition", i, i, i, long.class, i, i, metrics);
      readTakesTaskId = newerRead.isPresent();
      read =
          readTakesTaskId
              ? newerRead.get()
              : client.method("readPartition", i, i, i, i, i, metrics);
      locate = client.method("updateFileGroup", i, i);
      issueId = client.method("getShuffleId", i, String.class, boolean.class, boolean.class);
      cleanup = client.method("cleanup", i, i, i);
      cleanupShuffle = client.method("cleanupShuffle", i);
      shutdown = client.method("shutdown");
      noMetrics = ignoring(metrics);
    }

    /** The client requires a callback. Faro counts bytes itself, on the task's thread. */
    private static Object ignoring(Class<?> callback) {
      Object identity = new Object();
      return Proxy.newProxyInstance(
          callback.getClassLoader(),
          new Class<?>[] {callback},
          (proxy, method, arguments) ->
              method.getDeclaringClass() == Object.class
                  ? method.invoke(identity, arguments)
                  : null);
    }
  }

  private final Calls calls;
  private final Object client;

  ShuffleClientAdapter(Calls calls, Map<String, String> address, Object conf) {
    this.calls = calls;
    Object user =
        calls.newUser.get(part(address, ClientAdapter.TENANT), part(address, ClientAdapter.USER));
    client = calls.create.get(part(address, ClientAdapter.APP_ID), conf, user);
    try {
      int port = Integer.parseInt(part(address, ClientAdapter.PORT));
      calls.connect.run(client, part(address, CelebornApi.Lifecycle.HOST), port);
    } catch (RuntimeException e) {
      calls.shutdown.run(client);
      throw e;
    }
  }

  @Override
  public void push(Attempt attempt, int partition, byte[] bytes, int offset, int length) {
    send(calls.push, attempt, partition, bytes, offset, length);
  }

  @Override
  public void merge(Attempt attempt, int partition, byte[] bytes, int offset, int length) {
    send(calls.merge, attempt, partition, bytes, offset, length);
  }

  @Override
  public void drain(Attempt attempt) throws IOException {
    calls.pushMerged.run(client, attempt.shuffleId(), attempt.mapId(), attempt.attemptId());
    Object state =
        calls.pushState.get(
            client, calls.mapKey.get(attempt.shuffleId(), attempt.mapId(), attempt.attemptId()));
    // The client keeps the batches that it has just sent, and would send them again next time.
    ((Map<?, ?>) calls.mergedBatches.get(state)).clear();
    boolean timedOut = (boolean) calls.awaitAcknowledgements.get(state);
    if (timedOut) {
      throw new IOException(
          "Celeborn's workers did not acknowledge pushed data within"
              + " spark.celeborn.client.push.limit.inFlight.timeout");
    }
  }

  @Override
  public void commit(Attempt attempt) {
    if (calls.endTakesPartitions) {
      calls.mapperEnd.run(
          client,
          attempt.shuffleId(),
          attempt.mapId(),
          attempt.attemptId(),
          attempt.maps(),
          attempt.partitions());
    } else {
      calls.mapperEnd.run(
          client, attempt.shuffleId(), attempt.mapId(), attempt.attemptId(), attempt.maps());
    }
  }

  @Override
  public void release(Attempt attempt) {
    calls.cleanup.run(client, attempt.shuffleId(), attempt.mapId(), attempt.attemptId());
  }

  @Override
  public InputStream read(int shuffleId, int partition, int startMap, int endMap, int taskAttempt)
      throws IOException {
    locate(shuffleId, partition);
    Object batches =
        calls.readTakesTaskId
            ? calls.read.get(
                client,
                shuffleId,
                partition,
                taskAttempt,
                NO_TASK_ID,
                startMap,
                endMap,
                calls.noMetrics)
            : calls.read.get(
                client, shuffleId, partition, taskAttempt, startMap, endMap, calls.noMetrics);
    return new BatchStream((InputStream) batches);
  }

  @Override
  public void announce(int shuffleId) {
    calls.issueId.run(
        client, shuffleId, "faro-" + shuffleId, /* isWriter */ true, /* isBarrierStage */ false);
  }

  @Override
  public void forget(int shuffleId) {
    calls.cleanupShuffle.run(client, shuffleId);
  }

  @Override
  public void close() {
    calls.shutdown.run(client);
  }

  /**
   * Asks the driver where a shuffle's files are, which it answers once workers have committed them.
   * The client throws one exception for every outcome, and gives it a cause if no answer came.
   */
  private void locate(int shuffleId, int partition) throws IOException {
    try {
      calls.locate.run(client, shuffleId, partition);
    } catch (Exception e) {
      if (e.getCause() == null) {
        throw e;
      } else if (ExceptionUtils.indexOfType(e, TimeoutException.class) >= 0) {
        throw new OutputNotReadyException("Celeborn's workers are still committing the shuffle", e);
      }
      throw new IllegalStateException("Celeborn's client cannot reach the driver: " + e, e);
    }
  }

  /**
   * Ignores the client's result, which is 0 once another attempt has committed and so does not say
   * what was stored.
   */
  private void send(
      ReflectiveCall call, Attempt attempt, int partition, byte[] bytes, int offset, int length) {
    call.run(
        client,
        attempt.shuffleId(),
        attempt.mapId(),
        attempt.attemptId(),
        partition,
        bytes,
        offset,
        length,
        attempt.maps(),
        attempt.partitions());
  }

  private static String part(Map<String, String> address, String key) {
    return Objects.requireNonNull(address.get(key), key);
  }
}
