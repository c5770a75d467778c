package dev.faro.sql.runtimefilter;

import org.apache.spark.FutureAction;
import org.apache.spark.util.ThreadUtils;
import scala.concurrent.Future;
import scala.runtime.BoxedUnit;

/** Helps with the futures that AQE is given in place of a map stage's job. */
final class StageActions {
  private StageActions() {}

  /** AQE cancels the action that it was given, which knows nothing of the job. */
  static void passCancellationOn(FutureAction<?> action, Future<?> job) {
    action.onComplete(
        ended -> {
          if (action.isCancelled() && job instanceof FutureAction<?> running) {
            running.cancel();
          }
          return BoxedUnit.UNIT;
        },
        ThreadUtils.sameThread());
  }
}
