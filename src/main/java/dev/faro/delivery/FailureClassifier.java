package dev.faro.delivery;

import dev.faro.shim.Scala;
import dev.faro.spi.Block;
import dev.faro.spi.LostGenerationException;
import dev.faro.spi.LostOutputException;
import dev.faro.spi.OutputNotReadyException;
import java.io.IOException;
import java.nio.channels.ClosedByInterruptException;
import java.time.Duration;
import java.util.List;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.shuffle.FetchFailedException;
import org.apache.spark.storage.BlockManagerId;
import org.apache.spark.util.ShutdownHookManager;

/**
 * Decides whether a task's failure to read or write a shuffle is a fetch failure, is worth a retry,
 * or is an ordinary task failure.
 *
 * <p>No other class of Faro's throws {@code FetchFailedException}. That exception makes Spark
 * discard map output and compute it again, so it must be caused by the data, and never by the task
 * or its executor.
 */
public final class FailureClassifier {
  /**
   * This is several times as long as a remote shuffle service takes to give up on a commit by
   * itself.
   */
  private static final Duration RETRY_TIMEOUT = Duration.ofMinutes(30);

  public enum Kind {
    /** Spark must compute the output again. */
    LOST,
    /** The map output may still become readable. */
    RETRY,
    /**
     * Nothing suggests that the map output is lost, so another attempt of this task may succeed.
     */
    TASK_FAILURE
  }

  private final int shuffleId;
  private final String backend;
  private final TaskContext task;
  private final SparkEnv env = SparkEnv.get();
  private final long startNanos = System.nanoTime();

  FailureClassifier(int shuffleId, String backend, TaskContext task) {
    this.shuffleId = shuffleId;
    this.backend = backend;
    this.task = task;
  }

  public Kind classify(IOException failure) {
    List<Throwable> causes = ExceptionUtils.getThrowableList(failure);
    if (isEnding() || causes.stream().anyMatch(FailureClassifier::isAboutThisJvm)) {
      return Kind.TASK_FAILURE;
    } else if (causes.stream().anyMatch(OutputNotReadyException.class::isInstance)
        && System.nanoTime() - startNanos < RETRY_TIMEOUT.toNanos()) {
      return Kind.RETRY;
    }
    return failure instanceof LostOutputException || failure instanceof LostGenerationException
        ? Kind.LOST
        : Kind.TASK_FAILURE;
  }

  /**
   * Throws the exception that ends a read: a fetch failure if map output is lost, and otherwise the
   * failure itself.
   */
  public RuntimeException failRead(IOException failure) {
    task.killTaskIfInterrupted();
    if (!(failure instanceof LostOutputException lost) || classify(failure) != Kind.LOST) {
      throw Scala.raise(failure);
    }
    Block block = lost.block();
    throw Scala.raise(
        new FetchFailedException(
            block.location(),
            shuffleId,
            block.attempt().id(),
            block.attempt().mapIndex(),
            block.partition(),
            "Faro cannot read shuffle %d from the %s backend: %s"
                .formatted(shuffleId, backend, lost.getMessage()),
            lost));
  }

  /**
   * Throws the exception that ends a map task whose shuffle the service has lost. It is a fetch
   * failure, because no other error makes Spark discard map output and restart the stage.
   */
  public RuntimeException failWrite(LostGenerationException failure, BlockManagerId generation) {
    task.killTaskIfInterrupted();
    if (classify(failure) != Kind.LOST) {
      throw Scala.raise(failure);
    }

    throw Scala.raise(
        new FetchFailedException(
            generation,
            shuffleId,
            /* mapId= */ -1,
            /* mapIndex= */ -1,
            /* reduceId= */ -1,
            "Faro cannot write shuffle %d to the %s backend: %s"
                .formatted(shuffleId, backend, failure.getMessage()),
            failure));
  }

  /**
   * Whether the task or its executor is ending, which closes connections and files that are still
   * in use.
   */
  private boolean isEnding() {
    return task.isInterrupted()
        || task.isCompleted()
        || env.isStopped()
        || ShutdownHookManager.inShutdown();
  }

  /**
   * Clients wrap whatever they catch in an IOException, even an OutOfMemoryError for direct memory.
   */
  private static boolean isAboutThisJvm(Throwable cause) {
    return cause instanceof Error
        || cause instanceof InterruptedException
        || cause instanceof ClosedByInterruptException;
  }
}
