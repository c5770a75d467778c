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

/**
 * Tracks one remote shuffle on the driver: its current generation (stored copy), and which attempt
 * of each map task reducers read. That attempt is called the winner.
 */
final class RemoteShuffle {
  private static final Logger LOG = LoggerFactory.getLogger(RemoteShuffle.class);

  /** Stands for a generation from the moment that the backend is asked to register it. */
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
  private StageAttempt openedBy = new StageAttempt(-1, 0);
  private StageAttempt latest = openedBy;
  private boolean removed;

  /**
   * Creates the record. Nothing is registered with the backend until a map task begins.
   *
   * @param background runs the calls that wait for the service, which must not happen under this
   *     object's lock
   * @param registeredGenerations gives the generation of every map output that Spark holds. It is
   *     null for an object store, which keeps each attempt separately, and, where a generation
   *     lasts until it is removed.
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
   * Returns the generation that a map task writes to. If Spark has unregistered all map output,
   * because data was lost or the stage is indeterminate, a new generation is opened, so that the
   * old output cannot be read again.
   */
  synchronized CompletableFuture<Generation> begin(StageAttempt attempt) {
    if (attempt.isBefore(openedBy)) {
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
   * Offers a map output that is fully stored, and returns the first that was offered for its map.
   * The winner is recorded before the service is told, because its executor may die at any moment
   * afterwards.
   */
  synchronized MapOutput claim(int generationId, int mapIndex, MapOutput output) {
    if (!isCurrent(generationId)) {
      throw superseded();
    }
    return winners.computeIfAbsent(mapIndex, index -> output);
  }

  /**
   * Returns a generation that Spark must unregister before this one can be read. A task of an old
   * generation can finish late. Spark then never runs that map in the new generation, which
   * therefore stays incomplete.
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

  /** Returns the current generation, or null until the backend has registered it. */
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

  /**
   * Deletes the data, and rejects further calls from the stage attempts so far. A later job may
   * compute the shuffle again.
   */
  synchronized void remove() {
    removed = true;
    openedBy = new StageAttempt(latest.stageId(), latest.number() + 1);
    removeCurrentGeneration();
  }

  private Opening open(StageAttempt attempt) {
    int id = newGenerationId.getAsInt();
    if (current != null) {
      LOG.info("Shuffle {} is written again from the start, as generation {}", shuffleId, id);
    }
    removeCurrentGeneration();
    Supplier<Generation> register =
        () ->
            new Generation(id, shuffleId, maps, partitions, backend.register(id, maps, partitions));
    current = new Opening(id, CompletableFuture.supplyAsync(register, background));
    openedBy = attempt;
    removed = false;
    return current;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A backend logs what it cannot remove.
  private void removeCurrentGeneration() {
    Opening old = current;
    if (old != null) {
      // Even a registration that failed may have reserved something in the service.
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
