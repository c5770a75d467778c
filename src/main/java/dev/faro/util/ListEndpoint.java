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
 * Answers executors over Spark's own RPC, and so with Spark's authentication. A request is a list
 * of a verb and its arguments. It and its reply hold only the JDK's and Spark's types, since an
 * executor's RPC cannot load classes that came with {@code --jars}.
 */
public final class ListEndpoint implements RpcEndpoint {
  /** The reply while an answer is on its way, upon which a task looks at itself and asks again. */
  private static final Boolean NOT_YET = false;

  private static final Logger LOG = LoggerFactory.getLogger(ListEndpoint.class);
  private static final int THREADS = 8;
  private static final int IDLE_SECONDS = 60;
  private static final int HOLD_SECONDS = 1;

  /** Answers walk a shuffle's map statuses, which would hold up Spark's few RPC threads. */
  private final ExecutorService threads =
      ThreadUtils.newDaemonCachedThreadPool("faro-coordinator", THREADS, IDLE_SECONDS);

  private final RpcEnv rpcEnv;
  private final Function<List<?>, CompletableFuture<Object>> answers;

  private ListEndpoint(RpcEnv rpcEnv, Function<List<?>, CompletableFuture<Object>> answers) {
    this.rpcEnv = rpcEnv;
    this.answers = answers;
  }

  public static RpcEndpointRef start(
      RpcEnv rpcEnv, String name, Function<List<?>, CompletableFuture<Object>> answers) {
    return rpcEnv.setupEndpoint(name, new ListEndpoint(rpcEnv, answers));
  }

  /** The answer if it comes soon, and otherwise the word to ask again. */
  public static <T> CompletableFuture<Object> held(
      CompletableFuture<T> slow, Function<T, Object> answer) {
    return slow.thenApply(answer).completeOnTimeout(NOT_YET, HOLD_SECONDS, TimeUnit.SECONDS);
  }

  /** The word to ask again, as soon as there is news. */
  public static CompletableFuture<Object> again(CompletableFuture<?> news) {
    return held(news, ignored -> NOT_YET);
  }

  public static Object ask(RpcEndpointRef endpoint, Object... request) {
    return endpoint.askSync(List.of(request), Scala.tag(Object.class));
  }

  /** Asks for as long as the answer is held, unless the task is killed. */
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
                LOG.warn("Faro could not answer a task", failure.getCause());
                caller.sendFailure(new IllegalStateException(String.valueOf(failure.getCause())));
              }
            });
  }
}
