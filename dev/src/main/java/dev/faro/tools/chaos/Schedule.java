package dev.faro.tools.chaos;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** Draws rounds from a seed. A longer schedule starts with the shorter one. */
final class Schedule {
  private static final int BLOCK = 50;
  private static final int FRAMES_BLOCK = 10;
  private static final List<Setup> SETUPS =
      List.of(Setup.PLAIN, Setup.REPLICATED, Setup.DYNAMIC, Setup.PLAIN);

  private Schedule() {}

  static List<Round> draw(long seed, int rounds, List<String> backends, List<FrameKind> kinds) {
    Random random = new Random(seed);
    List<Round> schedule = new ArrayList<>();
    for (int index = 0; index < rounds; index++) {
      Query query = pick(random, List.of(Query.values()));
      String backend = pick(random, backends);
      Setup setup = SETUPS.get(index / BLOCK % SETUPS.size());
      FrameKind frames = kinds.get(index / FRAMES_BLOCK % kinds.size());
      List<Fault> faults = faults(random, backend, setup, frames);
      // Without AQE every shuffle is placed before the first task runs.
      boolean adaptive = random.nextBoolean() || faults.get(0).kind() == FaultKind.EXCEED_QUOTA;
      schedule.add(new Round(index + 1, query, backend, setup, frames, adaptive, faults));
    }
    return schedule;
  }

  /** No kind comes twice in a round, so that enough workers survive to hold replicas. */
  private static List<Fault> faults(Random random, String backend, Setup setup, FrameKind frames) {
    List<FaultKind> urn = new ArrayList<>();
    for (FaultKind kind : FaultKind.values()) {
      // With opaque frames no shuffle moves to local files, so a full quota just fails the query.
      if (kind.appliesTo(backend, setup) && !(frames.opaque && kind == FaultKind.EXCEED_QUOTA)) {
        urn.addAll(Collections.nCopies(kind.weight, kind));
      }
    }
    int count = random.nextInt(10) < 6 ? 1 : 2 + random.nextInt(2);
    List<Fault> faults = new ArrayList<>();
    while (faults.size() < count) {
      FaultKind kind = pick(random, urn);
      faults.add(fault(random, kind));
      if (kind.isSolitary()) {
        break;
      }
      urn.removeIf(other -> other == kind || other.isSolitary());
    }
    return List.copyOf(faults);
  }

  private static Fault fault(Random random, FaultKind kind) {
    int choice = random.nextInt(1 << 20);
    int reduceStage = 1 + random.nextInt(2);
    // The files are whole, and this stage has not read them.
    Moment betweenStages = new Moment(true, reduceStage, false, 1);
    // Some maps have pushed, and some have yet to.
    Moment amidMaps = new Moment(false, 1, false, 5);
    Moment fixed =
        switch (kind) {
          case FLIP_BIT, CUT_FILE, DELETE_FILE, LOSE_REPLICA -> betweenStages;
          case FILL_DISK, EXCEED_QUOTA, KILL_LEADER, KILL_MERGE, KILL_DRIVER -> amidMaps;
          case RESTART_WORKER -> random.nextBoolean() ? amidMaps : betweenStages;
          case RELEASE_EXECUTOR -> Moment.BETWEEN_RUNS;
          default -> null;
        };
    if (fixed != null) {
      return new Fault(kind, fixed, 0, choice);
    }
    boolean reduces = random.nextBoolean();
    boolean taskEnds = kind != FaultKind.KILL_TASK && random.nextBoolean();
    Moment moment = new Moment(reduces, reduces ? reduceStage : 1, taskEnds, 1 + random.nextInt(4));
    return new Fault(
        kind, moment, taskEnds ? 0 : random.nextInt(kind == FaultKind.KILL_TASK ? 10 : 80), choice);
  }

  private static <T> T pick(Random random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
