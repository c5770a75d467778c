package dev.faro;

import dev.faro.comet.Comet;
import dev.faro.config.ExecutorClassPath;
import dev.faro.config.Fallback;
import dev.faro.config.FallbackReason;
import dev.faro.config.Flags;
import dev.faro.config.Misspellings;
import dev.faro.config.Setting;
import dev.faro.config.Settings;
import dev.faro.config.SparkSecurity;
import dev.faro.delivery.Backends;
import dev.faro.runtime.FallbackPolicy;
import dev.faro.shim.FaroBuild;
import dev.faro.shim.FaroJar;
import dev.faro.shim.SparkLine;
import dev.faro.spi.ShuffleBackend;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.spark.SparkConf;
import org.apache.spark.util.Utils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;
import scala.Tuple2;

/**
 * Validates Faro's settings when the driver starts, and adds the Spark settings that Faro needs, so
 * that users need only set {@code spark.shuffle.manager}.
 */
final class Activation {
  private static final Logger LOG = LoggerFactory.getLogger(Activation.class);
  private static final String EXTENSIONS = "spark.sql.extensions";
  private static final String TOKEN_FILE_SYSTEMS = "spark.kerberos.access.hadoopFileSystems";
  private static final String PUSH = "spark.shuffle.push.enabled";
  private static final String LOCAL_READS = "spark.sql.adaptive.localShuffleReader.enabled";

  private static final String INCREMENTAL_MANAGER = "spark.shuffle.manager.incremental";

  /** Only Faro's jar for Spark 4.3 contains this class. */
  private static final String PIPELINED_MANAGER = "dev.faro.pipelined.FaroPipelinedShuffleManager";

  private Activation() {}

  static void apply(SparkConf conf, Backends backends) {
    Settings.all().forEach(setting -> setting.from(conf));
    Misspellings.warnings(Arrays.stream(conf.getAll()).map(Tuple2::_1)).forEach(LOG::warn);
    ShuffleBackend backend = backends.askedFor(Setting.Source.of(conf), conf);
    FallbackPolicy policy = new FallbackPolicy(conf);
    // If Faro starts switched off, the backend is checked by the first query that switches it on.
    if (!policy.isFaroSwitchedOff()) {
      backend.checkSetup(conf);
      if (backend.storage() == ShuffleBackend.Storage.OBJECTS) {
        requestDelegationToken(conf);
      }
    }

    Optional<Comet> comet = Comet.of(conf);
    comet.ifPresent(found -> keepCometOn(conf, found));
    conf.set(EXTENSIONS, extensionsWithFaro(conf, comet));
    if (!policy.suitsLocalShuffleReader(backend)) {
      // No read from a remote shuffle service is local, and reading by map makes the service sort
      // every file first.
      conf.setIfMissing(LOCAL_READS, "false");
    }
    policy.checkStartUp(backend);
    if (policy.sendsOpaqueFrames()) {
      prepareOpaqueShuffles(conf, backend);
    }
    policy.configureIoPlugin(backend).ifPresent(LOG::warn);
    policy.localDiskWarning(backend).ifPresent(LOG::warn);
    if (!policy.executorsNeedFarosManager()
        && !SparkLine.executorsCanLoadManager()
        && !Utils.isLocalMaster(conf)) {
      ExecutorSettings.useSortShuffle(conf);
    }
    if (Settings.PIPELINED.from(conf) && Utils.classIsLoadable(PIPELINED_MANAGER)) {
      // Spark reads this key after it has constructed the main shuffle manager.
      conf.setIfMissing(INCREMENTAL_MANAGER, PIPELINED_MANAGER);
    }
    FaroBuild.current().recordIn(conf);
    logStatus(conf, backend);
  }

  /**
   * Asks Spark for a delegation token for the storage path. Executors have no Kerberos ticket, and
   * Spark obtains tokens only for the file systems that it is told about.
   */
  private static void requestDelegationToken(SparkConf conf) {
    String path = Settings.STORAGE_PATH.from(conf);
    if (UserGroupInformation.isSecurityEnabled() && !path.isEmpty()) {
      // Spark skips an empty entry.
      conf.set(TOKEN_FILE_SYSTEMS, conf.get(TOKEN_FILE_SYSTEMS, "") + "," + path);
    }
  }

  private static void logStatus(SparkConf conf, ShuffleBackend backend) {
    Optional<String> whyUnused =
        Settings.ENABLED.from(conf)
            ? Backends.fallbackReason(backend, conf).map(FallbackReason::detail)
            : Optional.of(Settings.ENABLED.key() + " is false");
    Optional<String> whyLocal =
        whyUnused.isPresent() ? Optional.empty() : backend.demandsLocal(conf, 1);
    if (whyUnused.isPresent()) {
      LOG.warn(
          "{} is loaded, but will carry no exchange as columns, because {}",
          FaroJar.describe(),
          whyUnused.get());
    } else if (whyLocal.isPresent()) {
      LOG.warn(
          "{} is loaded, but will not use the {} backend, because {}",
          FaroJar.describe(),
          backend.name(),
          whyLocal.get());
    } else {
      LOG.info(
          "{} is on, with the {} backend because {}{}",
          FaroJar.describe(),
          backend.name(),
          Backends.explain(Setting.Source.of(conf), conf),
          SparkSecurity.sealsFrames(conf) ? ", and seals its frames" : "");
    }
  }

  private static void prepareOpaqueShuffles(SparkConf conf, ShuffleBackend backend) {
    // Faro links against Uniffle's client, so that must be on the same class path. It loads
    // Celeborn's client by reflection, from any class loader.
    String jars = backend.name().equals("uniffle") ? "Faro's and Uniffle's jars" : "Faro's jar";
    ExecutorClassPath.require(conf, Fallback.BACKEND, jars, List.of(Activation.class));
    if (Flags.isOn(conf, PUSH)) {
      conf.set(PUSH, "false");
      LOG.warn(
          "{}, so Faro turns {} off: push-based shuffle cannot merge Faro's map output.",
          Fallback.BACKEND.asSetting(),
          PUSH);
    }
  }

  private static void keepCometOn(SparkConf conf, Comet comet) {
    boolean overrides = Flags.isOn(conf, Comet.OWN_SHUFFLE);
    conf.set(Comet.OWN_SHUFFLE, "false");
    if (Comet.hasMemory(conf)) {
      LOG.atLevel(overrides || comet.obstacle().isPresent() ? Level.WARN : Level.INFO)
          .log(
              "Faro sets {}=false, or Comet would turn itself off. {}",
              Comet.OWN_SHUFFLE,
              comet.describe());
    }
  }

  /**
   * Returns the session extensions with Faro's last, so that it sees the exchanges that other
   * extensions add.
   */
  private static String extensionsWithFaro(SparkConf conf, Optional<Comet> comet) {
    String faro = FaroExtension.class.getName();
    List<String> others =
        Arrays.stream(conf.get(EXTENSIONS, "").split(","))
            .map(String::trim)
            .filter(name -> !name.isEmpty() && !name.equals(faro))
            .toList();
    return Stream.concat(
            comet.map(found -> found.placeAmong(others, conf)).orElse(others).stream(),
            Stream.of(faro))
        .collect(Collectors.joining(","));
  }
}
