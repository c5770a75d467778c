package dev.faro.tools.race;

import dev.faro.testing.FinalPlan;
import dev.faro.tools.ToolException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A way to shuffle, as Spark settings.
 *
 * @param backend the Faro backend that this contender either is, or is measured against
 * @param caveat what to say beside a ratio against it, if anything
 */
public record Contender(String name, String backend, String caveat, Map<String, String> settings) {
  private static final String MANAGER = "spark.shuffle.manager";
  private static final String FARO_MANAGER = "dev.faro.FaroShuffleManager";

  public static final Contender SORT = new Contender("sort", "local", "", Map.of(MANAGER, "sort"));
  static final Contender SORT_ZSTD =
      SORT.variant("sort-zstd", Map.of("spark.io.compression.codec", "zstd"));
  private static final Map<String, String> WITH_COMET =
      Map.of(
          "spark.plugins",
          "org.apache.spark.CometPlugin",
          "spark.memory.offHeap.enabled",
          "true",
          "spark.memory.offHeap.size",
          "4g");
  static final Contender COMET =
      new Contender(
              "comet",
              "local",
              "Comet also replaces the scan and the operators",
              Map.of(MANAGER, "org.apache.spark.sql.comet.execution.shuffle.CometShuffleManager"))
          .with(WITH_COMET);
  public static final Contender FARO_LOCAL =
      new Contender("faro-local", "local", "", Map.of(MANAGER, FARO_MANAGER));
  private static final Map<String, String> ENCRYPTED =
      Map.of("spark.io.encryption.enabled", "true");
  static final Contender SORT_ENCRYPTED = SORT.variant("sort-encrypted", ENCRYPTED);
  static final Contender FARO_SEALED = FARO_LOCAL.variant("faro-sealed", ENCRYPTED);
  static final Contender CELEBORN =
      new Contender(
          "celeborn",
          "celeborn",
          "Celeborn 0.5's own manager sleeps 50 ms per reduce task",
          Map.of(
              MANAGER,
              "org.apache.spark.shuffle.celeborn.SparkShuffleManager",
              "spark.celeborn.client.spark.shuffle.fallback.policy",
              "NEVER",
              "spark.sql.adaptive.localShuffleReader.enabled",
              "false"));
  static final Contender CELEBORN_TUNED =
      CELEBORN.variant(
          "celeborn-tuned",
          Map.of(
              "spark.celeborn.client.spark.shuffle.writer", "sort",
              "spark.celeborn.client.push.limit.inFlight.sleepInterval", "1ms",
              "spark.celeborn.client.push.takeTaskWaitInterval", "1ms",
              "spark.celeborn.client.push.maxReqsInFlight.perWorker", "256"));
  public static final Contender FARO_CELEBORN =
      new Contender("faro-celeborn", "celeborn", "", Map.of(MANAGER, FARO_MANAGER));

  static final Contender FARO_FLIGHT = faroOn("flight");

  static final Contender UNIFFLE =
      new Contender(
          "uniffle",
          "uniffle",
          "",
          Map.of(
              MANAGER,
              "org.apache.spark.shuffle.RssShuffleManager",
              // It refuses Spark's default, though SQL exchanges use neither.
              "spark.serializer",
              "org.apache.spark.serializer.KryoSerializer"));

  static final Contender FARO_UNIFFLE = faroOn("uniffle");

  static final Contender FARO_STORAGE = faroOn("storage");

  /** Each of its requests is held up, as a cloud's would be. */
  public static final Contender FARO_STORAGE_FAR =
      FARO_STORAGE.variant("faro-storage-far", Map.of());

  static final Contender FARO_COMET = FARO_LOCAL.variant("faro-comet", WITH_COMET);
  static final Contender FARO_COMET_STORAGE =
      FARO_STORAGE.variant("faro-comet-storage", WITH_COMET);

  public static final List<Contender> ALL =
      List.of(
          SORT,
          SORT_ZSTD,
          COMET,
          SORT_ENCRYPTED,
          FARO_LOCAL,
          FARO_SEALED,
          FARO_FLIGHT,
          CELEBORN,
          CELEBORN_TUNED,
          FARO_CELEBORN,
          UNIFFLE,
          FARO_UNIFFLE,
          FARO_STORAGE,
          FARO_STORAGE_FAR,
          FARO_COMET,
          FARO_COMET_STORAGE);

  public static boolean isFaro(String name) {
    return ALL.stream().anyMatch(each -> each.name.equals(name) && each.isFaro());
  }

  public boolean isFaro() {
    return FARO_MANAGER.equals(settings.get(MANAGER));
  }

  public boolean needsCeleborn() {
    return backend.equals("celeborn");
  }

  public boolean needsUniffle() {
    return backend.equals("uniffle");
  }

  public boolean needsS3() {
    return backend.equals("storage");
  }

  public boolean isFar() {
    return name.equals(FARO_STORAGE_FAR.name);
  }

  /**
   * Whether this one's figures are divided by another's. Flight, seals and delays are measured
   * against Faro without them too.
   */
  boolean isPeerOf(Contender faro) {
    if (faro.isEncrypted() || isEncrypted()) {
      return faro.isFaro()
          && faro.isEncrypted()
          && (isEncrypted() ? !isFaro() : name.equals(FARO_LOCAL.name));
    }
    if (faro.needsS3()) {
      return faro.isFar() ? name.equals(FARO_STORAGE.name) : backend.equals("local") && !isFaro();
    }
    return faro.backend.equals("flight")
        ? backend.equals("local")
        : faro.isFaro() && !isFaro() && faro.backend.equals(backend);
  }

  public boolean isComet() {
    return settings.entrySet().containsAll(WITH_COMET.entrySet());
  }

  public Contender with(Map<String, String> overrides) {
    return variant(name, overrides);
  }

  public Contender pushingTo(String endpoint) {
    return needsCeleborn() ? with(Map.of("spark.celeborn.master.endpoints", endpoint)) : this;
  }

  /** Keeps a fallback from being measured under Faro's name, or Comet's. */
  void requireCarried(String query, FinalPlan plan, String log) {
    if (isComet() && isFaro() && !plan.text().matches("(?s).*Faro(To|From)Comet.*")) {
      throw ToolException.failed(
          "%s gave no batches to or from Comet for %s; look for the reason in %s"
              .formatted(name, query, log));
    }
    if (isComet() && !isFaro() && !plan.text().matches("(?s).*Comet(Columnar)?Exchange.*")) {
      throw ToolException.failed(
          "comet did not use its own shuffle for %s; look for the reason in %s"
              .formatted(query, log));
    }
    if (isFaro() && plan.carriedOn(backend) == 0) {
      throw ToolException.failed(
          "%s did not use the %s backend for %s: %s; look for the reason in %s"
              .formatted(name, backend, query, plan.summary(), log));
    }
  }

  private boolean isEncrypted() {
    return name.equals(SORT_ENCRYPTED.name) || name.equals(FARO_SEALED.name);
  }

  private static Contender faroOn(String backend) {
    Map<String, String> settings = Map.of(MANAGER, FARO_MANAGER, "spark.faro.backend", backend);
    return new Contender("faro-" + backend, backend, "", settings);
  }

  private Contender variant(String newName, Map<String, String> overrides) {
    Map<String, String> merged = new TreeMap<>(settings);
    merged.putAll(overrides);
    return new Contender(newName, backend, caveat, merged);
  }
}
