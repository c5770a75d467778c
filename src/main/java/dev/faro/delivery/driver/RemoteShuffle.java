package dev.faro.delivery.driver;

import dev.faro.delivery.MapOutput;
import dev.faro.delivery.SupersededException;
import dev.faro.spi.BackendDriver;
import dev.faro.spi.Generation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The driver's record of one shuffle in a service: its generation, and each map's winner. */
final class RemoteShuffle {
  private static final Logger LOG = LoggerFactory.getLogger(RemoteShuffle.class);

  /** A generation, from the moment that its service is asked for it. */
  private record Opening(int id, CompletableFuture<Generation> generation) {}

  private final int shuffleId;
  private final int maps;
  private final int partitions;
  private final BackendDriver backend;
  private final Executor background;
  private final IntSupplier newGenerationId;
  private final @Nullable Supplier<List<Integer>> registeredGenerations;

  private final Map<Integer, MapOutput> winners = new HashMap<>();
  private @Nullable Opening current;
  private StageAttempt opener = new StageAttempt(-1, 0);
  private StageAttempt latest = opener;
  private boolean removed;

  /**
   * Stores nothing until a task begins.
   *
   * @param background waits for the service, which nothing may do under this lock
   * @param registeredGenerations gives the generation of every map output that Spark holds. It is
   *     null for a store that keeps attempts apart, where a generation lasts until it is removed.
   */
  RemoteShuffle(
      int shuffleId,
      int maps,
      int partitions,
      BackendDriver backend,
      Executor background,
      IntSupplier newGenerationId,
      @Nullable Supplier<List<Integer>> registeredGenerations) {
    this.shuffleId = shuffleId;
    this.maps = maps;
    this.partitions = partitions;
    this.backend = backend;
    this.background = background;
    this.newGenerationId = newGenerationId;
    this.registeredGenerations = registeredGenerations;
  }

  /**
   * The generation that a map task writes to. When Spark has dropped every output, because data was
   * lost or the stage is indeterminate, the old winners must not come back: a new one is opened.
   */
  synchronized CompletableFuture<Generation> begin(StageAttempt attempt) {
    if (attempt.isBefore(opener)) {
      throw superseded();
    }
    Opening opening = current;
    boolean firstOfAttempt = latest.isBefore(attempt);
    if (opening == null
        || opening.generation.isCompletedExceptionally()
        || (firstOfAttempt
            && registeredGenerations != null
            && !registeredGenerations.get().contains(opening.id))) {
      opening = open(attempt);
    }
    if (firstOfAttempt) {
      latest = attempt;
    }
    return opening.generation;
  }

  /**
   * Offers a drained output, and returns the map's first. It is recorded before the service hears
   * of it, because the winner may die at any moment after.
   */
  synchronized MapOutput claim(int generationId, int mapIndex, MapOutput output) {
    if (!isCurrent(generationId)) {
      throw superseded();
    }
    return winners.computeIfAbsent(mapIndex, index -> output);
  }

  /**
   * A generation that must be dropped before this one can be read. A task of an old generation can
   * finish late, and Spark then never runs its map in the new one, which so stays incomplete.
   */
  synchronized OptionalInt obstacleToReading(int generationId) {
    if (!isCurrent(generationId)) {
      return OptionalInt.of(generationId);
    } else if (registeredGenerations == null) {
      return OptionalInt.empty();
    }
    List<Integer> registered = registeredGenerations.get();
    for (int other : registered) {
      if (other != generationId) {
        return OptionalInt.of(other);
      }
    }
    return registered.size() == maps ? OptionalInt.empty() : OptionalInt.of(generationId);
  }

  /** The current generation, once its service has opened it. */
  synchronized @Nullable Generation current() {
    return current == null
            || !current.generation.isDone()
            || current.generation.isCompletedExceptionally()
        ? null
        : current.generation.join();
  }

  synchronized boolean isCurrent(int generationId) {
    return current != null && current.id == generationId;
  }

  synchronized int latestStageId() {
    return latest.stageId();
  }

  /** Deletes the data and ends the attempts so far. A later job may compute the shuffle again. */
  synchronized void remove() {
    removed = true;
    opener = new StageAttempt(latest.stageId(), latest.number() + 1);
    retire();
  }

  private Opening open(StageAttempt attempt) {
    int id = newGenerationId.getAsInt();
    if (current != null) {
      LOG.info("Shuffle {} starts again, as generation {}", shuffleId, id);
    }
    retire();
    Supplier<Generation> register =
        () ->
            new Generation(id, shuffleId, maps, partitions, backend.register(id, maps, partitions));
    current = new Opening(id, CompletableFuture.supplyAsync(register, background));
    opener = attempt;
    removed = false;
    return current;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A backend logs what it cannot remove.
  private void retire() {
    Opening old = current;
    if (old != null) {
      // Even a call that failed may have reserved something.
      old.generation.whenComplete((opened, failure) -> backend.remove(old.id));
    }
    current = null;
    winners.clear();
  }

  private SupersededException superseded() {
    return new SupersededException(
        "Shuffle %d was %s while this task ran, so its output is not needed"
            .formatted(shuffleId, removed ? "removed" : "started again"));
  }
}
