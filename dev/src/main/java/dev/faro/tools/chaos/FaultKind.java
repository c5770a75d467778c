package dev.faro.tools.chaos;

/** What can go wrong. Those after which a JVM must start again are the rarest. */
enum FaultKind {
  KILL_EXECUTOR("kill an executor", 3),
  DECOMMISSION_EXECUTOR("decommission an executor", 2),
  RELEASE_EXECUTOR("release an idle executor", 8),
  PAUSE_EXECUTOR("pause an executor", 10),
  KILL_WORKER("kill a server", 4),
  PAUSE_WORKER("pause a server", 10),
  RESTART_WORKER("restart a worker gracefully", 3),
  KILL_LEADER("kill the leading master", 3),
  FILL_DISK("fill a worker's disk", 3),
  EXCEED_QUOTA("exceed the quota", 3),
  LOSE_REPLICA("lose a replica", 24),
  THROTTLE_STORE("answer requests with 503", 14),
  STALL_STORE("stall requests", 14),
  CUT_BODIES("cut requests' bodies", 14),
  KILL_MERGE("kill a merge", 14),
  KILL_DRIVER("kill a neighbour's driver", 4),
  FLIP_BIT("flip a stored bit", 16),
  CUT_FILE("cut a stored file", 14),
  DELETE_FILE("delete a stored file", 14),
  KILL_TASK("kill a task", 20),
  CANCEL_JOB("cancel a job", 7);

  final String label;
  final int weight;

  FaultKind(String label, int weight) {
    this.label = label;
    this.weight = weight;
  }

  boolean appliesTo(String backend, Setup setup) {
    return switch (this) {
      case KILL_WORKER, PAUSE_WORKER -> Round.isService(backend);
      case THROTTLE_STORE, STALL_STORE, CUT_BODIES, KILL_MERGE, KILL_DRIVER ->
          backend.equals(Round.STORAGE);
      case RELEASE_EXECUTOR -> Round.outlivesExecutors(backend) && setup == Setup.DYNAMIC;
      case RESTART_WORKER, KILL_LEADER, FILL_DISK, EXCEED_QUOTA -> backend.equals(Round.CELEBORN);
      case LOSE_REPLICA -> backend.equals(Round.CELEBORN) && setup == Setup.REPLICATED;
      default -> true;
    };
  }

  /** Whether it has a round to itself, because another fault would blur its evidence. */
  boolean isSolitary() {
    return switch (this) {
      case DECOMMISSION_EXECUTOR,
          RELEASE_EXECUTOR,
          RESTART_WORKER,
          FILL_DISK,
          EXCEED_QUOTA,
          LOSE_REPLICA ->
          true;
      default -> false;
    };
  }

  boolean damagesFile() {
    return this == FLIP_BIT || this == CUT_FILE || this == DELETE_FILE;
  }

  /** Whether it excuses a fetch failure. Nothing else may cost a recomputation. */
  boolean losesOutput(String backend) {
    boolean endsExecutor = this == KILL_EXECUTOR || this == DECOMMISSION_EXECUTOR;
    return damagesFile()
        || this == KILL_WORKER
        || (endsExecutor && !Round.outlivesExecutors(backend));
  }
}
