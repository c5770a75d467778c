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
 * Decides what a task's failure to read or write a shuffle means, and is the only source of Faro's
 * fetch failures. One of those makes Spark drop output and compute it again, so it must be about
 * the data, and never about the task or its executor.
 */
public final class FailureClassifier {
  /** Several times what a service takes to give up on a commit by itself. */
  private static final Duration PATIENCE = Duration.ofMinutes(30);

  public enum Meaning {
    /** Spark must compute the output again. */
    LOST,
    /** The output may yet become readable. */
    RETRY,
    /** Nothing is known against the output, and another attempt of the task may succeed. */
    OWN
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

  public Meaning meaningOf(IOException failure) {
    List<Throwable> causes = ExceptionUtils.getThrowableList(failure);
    if (isEnding() || causes.stream().anyMatch(FailureClassifier::isAboutThisJvm)) {
      return Meaning.OWN;
    } else if (causes.stream().anyMatch(OutputNotReadyException.class::isInstance)
        && System.nanoTime() - startNanos < PATIENCE.toNanos()) {
      return Meaning.RETRY;
    }
    return failure instanceof LostOutputException || failure instanceof LostGenerationException
        ? Meaning.LOST
        : Meaning.OWN;
  }

  /** Ends a read that will not be retried. */
  public RuntimeException failRead(IOException failure) {
    task.killTaskIfInterrupted();
    if (!(failure instanceof LostOutputException lost) || meaningOf(failure) != Meaning.LOST) {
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

  /** A fetch failure is the one error for which Spark drops outputs and starts a stage again. */
  public RuntimeException failWrite(LostGenerationException failure, BlockManagerId generation) {
    task.killTaskIfInterrupted();
    if (meaningOf(failure) != Meaning.LOST) {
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

  /** An end closes connections and files under those who use them. */
  private boolean isEnding() {
    return task.isInterrupted()
        || task.isCompleted()
        || env.isStopped()
        || ShutdownHookManager.inShutdown();
  }

  /** Clients wrap whatever they catch, a lack of direct memory included. */
  private static boolean isAboutThisJvm(Throwable cause) {
    return cause instanceof Error
        || cause instanceof InterruptedException
        || cause instanceof ClosedByInterruptException;
  }
}
