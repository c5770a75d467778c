package dev.faro.tools.chaos;

import dev.faro.tools.chaos.TaskGate.Passage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Inflicts one round's faults, and keeps for each the evidence that it took effect. */
final class Saboteur {
  private final Round round;
  private final StandaloneApplication application;
  private final Services services;
  private final SchedulerLog log;

  private final CountDownLatch queryEnded = new CountDownLatch(1);
  private final List<Future<?>> strikes = new ArrayList<>();
  private final Map<Fault, BooleanSupplier> evidence = new ConcurrentHashMap<>();
  private final List<Passage> doomedExecutors = new CopyOnWriteArrayList<>();
  private final ServerFaults servers;
  private final Optional<StoreFaults> store;
  private volatile boolean endedByCancel;

  Saboteur(Round round, StandaloneApplication application, Services services, SchedulerLog log) {
    this.round = round;
    this.application = application;
    this.services = services;
    this.log = log;
    this.servers = new ServerFaults(round.backend(), application, services);
    this.store = Optional.ofNullable(services.store()).map(Store::proxy).map(StoreFaults::new);
  }

  /** Starts a fault. Unless it is delayed, this returns once it is in place. */
  synchronized void strike(Fault fault, Passage task) throws InterruptedException {
    if (!queryRuns()) {
      return;
    }
    CountDownLatch inPlace = new CountDownLatch(1);
    FutureTask<Void> strike =
        new FutureTask<>(
            () -> {
              try {
                if (!queryEnded.await(fault.delayMillis(), TimeUnit.MILLISECONDS)) {
                  inflict(fault, task, inPlace);
                }
              } finally {
                inPlace.countDown();
              }
              return null;
            });
    strikes.add(strike);
    new Thread(strike, "chaos-" + fault.kind()).start();
    if (fault.delayMillis() == 0) {
      inPlace.await();
    }
  }

  /** Ends the pauses and waits for the faults that are under way. */
  void standDown(boolean cancelled) throws InterruptedException, ExecutionException {
    endedByCancel = cancelled;
    queryEnded.countDown();
    synchronized (this) {
      for (Future<?> strike : strikes) {
        strike.get();
      }
    }
  }

  List<FaultKind> effectiveFaults() {
    return round.faults().stream()
        .filter(fault -> evidence.getOrDefault(fault, () -> false).getAsBoolean())
        .map(Fault::kind)
        .toList();
  }

  /** For a fault that needs no task. */
  void strikeBetweenRuns() {
    for (Fault fault : round.faults()) {
      if (fault.kind() == FaultKind.RELEASE_EXECUTOR && application.awaitRelease()) {
        countIfQueryRuns(fault);
      }
    }
  }

  /** Leaves whole clusters for the next round. */
  void repair() {
    servers.repair();
    store.ifPresent(StoreFaults::repair);
    doomedExecutors.forEach(task -> application.awaitLoss(task.executorId(), task.executorPid()));
  }

  private void inflict(Fault fault, Passage task, CountDownLatch inPlace)
      throws IOException, InterruptedException {
    ProcessHandle executor = ProcessHandle.of(task.executorPid()).orElse(null);
    switch (fault.kind()) {
      case KILL_EXECUTOR -> {
        if (executor != null && executor.destroyForcibly()) {
          doomedExecutors.add(task);
          executor.onExit().join();
          countIfQueryRuns(fault);
        }
      }
      case PAUSE_EXECUTOR -> {
        if (executor != null) {
          pause(executor, fault, inPlace);
        }
      }
      case DECOMMISSION_EXECUTOR -> {
        if (application.decommission(task.executorId())) {
          doomedExecutors.add(task);
          countIfQueryRuns(fault);
        }
      }
      case RELEASE_EXECUTOR -> throw new IllegalArgumentException("It strikes between runs");
      case KILL_WORKER, PAUSE_WORKER, RESTART_WORKER, LOSE_REPLICA -> {
        Optional<Integer> holder = servers.holder(fault.choice());
        if (holder.isPresent()) {
          strikeServer(fault, holder.get(), inPlace);
        }
      }
      case KILL_LEADER -> {
        if (servers.killLeader()) {
          countIfQueryRuns(fault);
        }
      }
      case FILL_DISK -> evidence.put(fault, servers.fillDisk());
      case EXCEED_QUOTA -> {
        servers.exceedQuota();
        evidence.put(fault, log::sawQuotaFallback);
      }
      case THROTTLE_STORE, STALL_STORE, CUT_BODIES ->
          evidence.put(fault, store.orElseThrow().disturb(fault));
      case KILL_MERGE ->
          evidence.put(fault, store.orElseThrow().killMerge(application.context(), log));
      case KILL_DRIVER -> {
        inPlace.countDown();
        boolean leftObjects = DoomedDriver.runAndKill(services.store());
        evidence.put(fault, () -> leftObjects);
      }
      case FLIP_BIT, CUT_FILE, DELETE_FILE -> damageInput(fault, task);
      case KILL_TASK -> {
        application.context().killTaskAttempt(task.taskId(), true, SchedulerLog.KILL_REASON);
        evidence.put(fault, () -> log.wasKilled(task.taskId()));
      }
      case CANCEL_JOB -> {
        evidence.put(fault, () -> endedByCancel);
        application.context().cancelJobGroup(Trial.jobGroup(round));
      }
    }
  }

  private void strikeServer(Fault fault, int server, CountDownLatch inPlace)
      throws InterruptedException {
    switch (fault.kind()) {
      case PAUSE_WORKER -> {
        Optional<ProcessHandle> process = servers.process(server);
        if (process.isPresent()) {
          pause(process.get(), fault, inPlace);
        }
        return;
      }
      case KILL_WORKER -> servers.kill(server);
      case RESTART_WORKER -> servers.restartGracefully(server);
      default -> {
        if (!servers.loseReplica(server)) {
          return;
        }
      }
    }
    countIfQueryRuns(fault);
  }

  private void pause(ProcessHandle process, Fault fault, CountDownLatch inPlace)
      throws InterruptedException {
    try {
      if (Processes.signal(process, "STOP") && Processes.isPaused(process)) {
        countIfQueryRuns(fault);
      }
      inPlace.countDown();
      boolean unused = queryEnded.await(fault.pauseMillis(), TimeUnit.MILLISECONDS);
    } finally {
      Processes.signal(process, "CONT");
    }
  }

  private void damageInput(Fault fault, Passage task) throws IOException, InterruptedException {
    List<Integer> inputs = log.shufflesReadBy(task.stageId());
    new StoredFiles(application, services, round.backend())
        .damage(inputs.get(fault.choice() % inputs.size()), fault)
        .ifPresent(
            explained ->
                evidence.put(fault, () -> log.fetchFailures().stream().anyMatch(explained)));
  }

  private void countIfQueryRuns(Fault fault) {
    if (queryRuns()) {
      evidence.put(fault, () -> true);
    }
  }

  private boolean queryRuns() {
    return queryEnded.getCount() > 0;
  }
}
