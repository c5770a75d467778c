package dev.faro.util;

import dev.faro.shim.Scala;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.spark.TaskContext;
import org.apache.spark.rpc.RpcCallContext;
import org.apache.spark.rpc.RpcEndpoint;
import org.apache.spark.rpc.RpcEndpointRef;
import org.apache.spark.rpc.RpcEnv;
import org.apache.spark.util.ThreadUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.PartialFunction;
import scala.runtime.AbstractPartialFunction;
import scala.runtime.BoxedUnit;

/**
 * A driver endpoint that answers executors' requests over Spark's own RPC, and so with Spark's
 * authentication.
 *
 * <p>A request is a list of a command and its arguments. Requests and replies hold only the JDK's
 * and Spark's types, since an executor's RPC cannot load classes that came with {@code --jars}.
 */
public final class DriverEndpoint implements RpcEndpoint {
  /**
   * The reply while an answer is not ready. The task then checks whether it was killed, and asks
   * again.
   */
  private static final Boolean NOT_YET = false;

  private static final Logger LOG = LoggerFactory.getLogger(DriverEndpoint.class);
  private static final int THREADS = 8;
  private static final int IDLE_SECONDS = 60;
  private static final int HOLD_SECONDS = 1;

  /**
   * Answering may scan all of a shuffle's map statuses, which would block Spark's few RPC threads.
   */
  private final ExecutorService threads =
      ThreadUtils.newDaemonCachedThreadPool("faro-coordinator", THREADS, IDLE_SECONDS);

  private final RpcEnv rpcEnv;
  private final Function<List<?>, CompletableFuture<Object>> answers;

  private DriverEndpoint(RpcEnv rpcEnv, Function<List<?>, CompletableFuture<Object>> answers) {
    this.rpcEnv = rpcEnv;
    this.answers = answers;
  }

  public static RpcEndpointRef start(
      RpcEnv rpcEnv, String name, Function<List<?>, CompletableFuture<Object>> answers) {
    return rpcEnv.setupEndpoint(name, new DriverEndpoint(rpcEnv, answers));
  }

  /**
   * Replies with the answer if it is ready within a second, and otherwise tells the task to ask
   * again.
   */
  public static <T> CompletableFuture<Object> held(
      CompletableFuture<T> pending, Function<T, Object> answer) {
    return pending.thenApply(answer).completeOnTimeout(NOT_YET, HOLD_SECONDS, TimeUnit.SECONDS);
  }

  /** Tells the task to ask again, as soon as {@code change} completes or after a second. */
  public static CompletableFuture<Object> again(CompletableFuture<?> change) {
    return held(change, ignored -> NOT_YET);
  }

  public static Object ask(RpcEndpointRef endpoint, Object... request) {
    return endpoint.askSync(List.of(request), Scala.tag(Object.class));
  }

  /** Repeats a request until its answer is ready, unless the task is killed. */
  public static Object await(RpcEndpointRef endpoint, TaskContext task, Object... request) {
    while (true) {
      task.killTaskIfInterrupted();
      Object reply = ask(endpoint, request);
      if (!reply.equals(NOT_YET)) {
        return reply;
      }
    }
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
    CompletableFuture.supplyAsync(() -> answers.apply(request), threads)
        .thenCompose(Function.identity())
        .whenComplete(
            (answer, failure) -> {
              if (failure == null) {
                caller.reply(answer);
              } else {
                LOG.warn(
                    "Faro's driver endpoint could not answer a task's request", failure.getCause());
                caller.sendFailure(new IllegalStateException(String.valueOf(failure.getCause())));
              }
            });
  }
}
