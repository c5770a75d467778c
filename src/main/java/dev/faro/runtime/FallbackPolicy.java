package dev.faro.runtime;

import dev.faro.config.Fallback;
import dev.faro.config.FallbackReason;
import dev.faro.config.Settings;
import dev.faro.config.ShuffleIoPlugin;
import dev.faro.config.StrictModeException;
import dev.faro.delivery.Backends;
import dev.faro.spi.ShuffleBackend;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.SparkConf;

/**
 * Decides where a shuffle goes when Faro does not write it as columns or its backend is
 * unavailable, and what follows from that for the application.
 *
 * <p>This is the only class that interprets {@code spark.faro.fallback}. With {@code sort}, such
 * shuffles use local disk. With {@code backend} or {@code celeborn}, the user wants every shuffle
 * to stay with that destination, so an outage is an error.
 *
 * <p>It is also asked when the jar was built for another Spark version, so it must use nothing that
 * differs between versions.
 *
 * @param conf the application's settings
 */
public record FallbackPolicy(SparkConf conf) {
  /** Whether no shuffle depends on Faro, so that the application could run without it. */
  public boolean isFaroSwitchedOff() {
    return !Settings.ENABLED.from(conf) && fallback() == Fallback.SORT;
  }

  /** Whether other shuffles go to Faro's backend, as frames of serialized records. */
  public boolean sendsOpaqueFrames() {
    return fallback() == Fallback.BACKEND;
  }

  /** The same for one backend. One that the settings rule out for columns gets no frames at all. */
  public boolean sendsOpaqueFramesTo(ShuffleBackend backend) {
    return sendsOpaqueFrames() && Backends.fallbackReason(backend, conf).isEmpty();
  }

  /** Whether other shuffles go to Celeborn's own shuffle manager. */
  public boolean usesCelebornManager() {
    return fallback() == Fallback.CELEBORN;
  }

  /** Faro's exchanges bring their own writer and reader, so only other shuffles can need it. */
  public boolean executorsNeedFarosManager() {
    return fallback() != Fallback.SORT;
  }

  /** Whether every shuffle is read from executors' files, as AQE's local shuffle reader assumes. */
  public boolean suitsLocalShuffleReader(ShuffleBackend backend) {
    return fallback() == Fallback.SORT && isOnExecutors(backend);
  }

  /** Whether Faro may tell Spark that all map output survives the loss of its executor. */
  public boolean hasReliableStorage(ShuffleBackend backend) {
    return sendsOpaqueFrames() && !isOnExecutors(backend);
  }

  /**
   * Whether an exchange may fall back only because that is faster. It must then be stored on
   * executors either way: remote map output survives its executor, which is worth more than speed.
   */
  public boolean mayFallBackForSpeed(ShuffleBackend backend) {
    return isOnExecutors(backend) && !usesCelebornManager();
  }

  /**
   * Sets Spark's shuffle I/O plugin so that it reports reliable storage only if that is true.
   *
   * @return a warning, if the user's plugin had to be removed
   */
  public Optional<String> configureIoPlugin(ShuffleBackend backend) {
    if (hasReliableStorage(backend)) {
      ShuffleIoPlugin.installFarosPlugin(conf);
    }
    return removeUnsafeIoPlugin();
  }

  /** Removes Celeborn's plugin unless Celeborn's manager is used, and returns a warning if so. */
  public Optional<String> removeUnsafeIoPlugin() {
    return usesCelebornManager() ? Optional.empty() : ShuffleIoPlugin.removeCelebornsPlugin(conf);
  }

  /** Returns a warning if the service's settings forbid local disk but the sort shuffle uses it. */
  public Optional<String> localDiskWarning(ShuffleBackend backend) {
    if (fallback() != Fallback.SORT || isFaroSwitchedOff()) {
      return Optional.empty();
    }
    return backend
        .forbidsLocal(conf)
        .map(
            setting ->
                "%s, which holds for the exchanges that Faro carries. Other shuffles use local disk, unless %s is backend."
                    .formatted(setting, Settings.FALLBACK.key()));
  }

  /** Stops start-up if all shuffles are to use a backend that the settings rule out. */
  public void checkStartUp(ShuffleBackend backend) {
    if (sendsOpaqueFrames()) {
      Optional<FallbackReason> reason = Backends.fallbackReason(backend, conf);
      if (reason.isPresent()) {
        throw Fallback.BACKEND.refusal(reason.get().detail() + ". Change that");
      }
    }
  }

  /** Throws if a session would store map output on executors when Spark believes that none is. */
  void checkSessionBackend(ShuffleBackend session, Supplier<ShuffleBackend> atStartUp) {
    if (isOnExecutors(session) && hasReliableStorage(atStartUp.get())) {
      throw new IllegalStateException(
          "This session's %s is %s, but Spark was told at start-up that no shuffle is on an executor, since %s. Undo that SET, or start the application with this backend."
              .formatted(Settings.BACKEND.key(), session.name(), fallback().asSetting()));
    }
  }

  /**
   * Returns the warning for a SQL exchange that Faro does not write as columns.
   *
   * @throws StrictModeException if {@code strict} is true
   */
  public String declineExchange(ShuffleBackend backend, FallbackReason reason, boolean strict) {
    Fallback destination =
        sendsOpaqueFrames() && !sendsOpaqueFramesTo(backend) ? Fallback.SORT : fallback();
    return decline("An exchange", reason, destination, strict);
  }

  /**
   * Returns the warning for a shuffle that cannot be sent as opaque frames.
   *
   * @throws StrictModeException if {@code strict} is true
   */
  public String declineOpaqueShuffle(FallbackReason reason, boolean strict) {
    return decline("A shuffle", reason, Fallback.SORT, strict);
  }

  /**
   * Throws unless a shuffle may move from the backend that it was planned for to the local one.
   *
   * @param problem says why the planned backend cannot be used
   */
  void checkMoveToLocal(
      String problem, ShuffleBackend planned, ShuffleBackend local, boolean strict) {
    if (fallback() != Fallback.SORT) {
      throw new IllegalStateException(
          "%s. %s, which rules out local disk; restore the service, or set it to sort."
              .formatted(problem, fallback().asSetting()));
    }
    Optional<String> forbiddingSetting = planned.forbidsLocal(conf);
    if (forbiddingSetting.isPresent()) {
      throw new IllegalStateException(
          "%s. %s, which rules out local disk; restore the service, or remove that setting."
              .formatted(problem, forbiddingSetting.get()));
    }
    if (strict) {
      throw new StrictModeException(problem, "the local backend");
    }
    Optional<FallbackReason> reason = Backends.fallbackReason(local, conf);
    if (reason.isPresent()) {
      throw new IllegalStateException(
          problem + ", and local files cannot stand in: " + reason.get().detail());
    }
  }

  private static String decline(
      String subject, FallbackReason reason, Fallback destination, boolean strict) {
    if (strict) {
      throw new StrictModeException(
          "Faro cannot carry %s because %s"
              .formatted(subject.toLowerCase(Locale.ROOT), reason.detail()),
          destination.destination());
    }
    return "%s uses %s because %s".formatted(subject, destination.destination(), reason.detail());
  }

  private Fallback fallback() {
    return Settings.FALLBACK.from(conf);
  }

  private static boolean isOnExecutors(ShuffleBackend backend) {
    return backend.storage() == ShuffleBackend.Storage.EXECUTOR;
  }
}
