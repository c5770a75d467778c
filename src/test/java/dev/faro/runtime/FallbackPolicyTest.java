package dev.faro.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.faro.config.FallbackReason;
import dev.faro.config.ShuffleIoPlugin;
import dev.faro.config.StrictModeException;
import dev.faro.delivery.Backends;
import dev.faro.spi.ShuffleBackend;
import org.apache.spark.SparkConf;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FallbackPolicyTest {
  private static final FallbackReason REASON = new FallbackReason("reason", "it must", "remedy");
  private static final String RULES_OUT_LOCAL = "spark.shuffle.useOldFetchProtocol";
  private static final String CELEBORNS_POLICY =
      "spark.celeborn.client.spark.shuffle.fallback.policy";

  private final Backends backends = new Backends();
  private final SparkConf conf = new SparkConf(false);
  private final FallbackPolicy policy = new FallbackPolicy(conf);

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          # fallback, backend, opaque, Celeborn's manager, executors need Faro's, local reader, reliable, for speed
          sort,     local,    false, false, false, true,  false, true
          sort,     celeborn, false, false, false, false, false, false
          sort,     storage,  false, false, false, false, false, false
          backend,  local,    true,  false, true,  false, false, true
          backend,  celeborn, true,  false, true,  false, true,  false
          backend,  storage,  true,  false, true,  false, true,  false
          celeborn, local,    false, true,  true,  false, false, false
          celeborn, celeborn, false, true,  true,  false, false, false
          celeborn, storage,  false, true,  true,  false, false, false
          """)
  void whatFollowsFromTheFallbackAndTheBackend(
      String fallback,
      String name,
      boolean opaque,
      boolean celeborn,
      boolean needsManager,
      boolean localReader,
      boolean reliable,
      boolean forSpeed) {
    conf.set("spark.faro.fallback", fallback);
    ShuffleBackend backend = backends.named(name);

    assertThat(policy.sendsOpaqueFrames()).isEqualTo(opaque);
    assertThat(policy.usesCelebornManager()).isEqualTo(celeborn);
    assertThat(policy.executorsNeedFarosManager()).isEqualTo(needsManager);
    assertThat(policy.suitsLocalShuffleReader(backend)).isEqualTo(localReader);
    assertThat(policy.hasReliableStorage(backend)).isEqualTo(reliable);
    assertThat(policy.mayFallBackForSpeed(backend)).isEqualTo(forSpeed);
    assertOutcome(
        () -> policy.checkSessionBackend(backends.named("local"), () -> backend),
        reliable ? "Spark was told at start-up" : null);
  }

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          # fallback, enabled, switched off, warns that local disk is used in spite of NEVER
          sort,     true,  false, true
          sort,     false, true,  false
          backend,  true,  false, false
          backend,  false, false, false
          celeborn, true,  false, false
          celeborn, false, false, false
          """)
  void onlyTheSortShuffleNeedsNoFaro(String fallback, String enabled, boolean off, boolean warns) {
    conf.set("spark.faro.fallback", fallback)
        .set("spark.faro.enabled", enabled)
        .set(CELEBORNS_POLICY, "NEVER");

    assertThat(policy.isFaroSwitchedOff()).isEqualTo(off);
    assertThat(policy.localDiskWarning(backends.named("celeborn")).isPresent()).isEqualTo(warns);
  }

  @ParameterizedTest
  @CsvSource(
      quoteCharacter = '"',
      textBlock =
          """
          # fallback, the backend is ruled out, destination, start-up error
          sort,     false, Spark's sort shuffle,
          sort,     true,  Spark's sort shuffle,
          backend,  false, opaque frames,
          backend,  true,  Spark's sort shuffle,           or set spark.faro.fallback=sort
          celeborn, false, Celeborn's own shuffle manager,
          celeborn, true,  Celeborn's own shuffle manager,
          """)
  void whereADeclinedExchangeGoes(
      String fallback, String ruledOut, String destination, String error) {
    conf.set("spark.faro.fallback", fallback).set(RULES_OUT_LOCAL, ruledOut);
    ShuffleBackend local = backends.named("local");

    assertThat(policy.sendsOpaqueFramesTo(local)).isEqualTo(destination.equals("opaque frames"));
    assertThat(policy.declineExchange(local, REASON, false))
        .isEqualTo("An exchange uses %s because it must", destination);
    assertThat(catchThrowable(() -> policy.declineExchange(local, REASON, true)))
        .isInstanceOf(StrictModeException.class)
        .hasMessage(
            "Faro cannot carry an exchange because it must. Set spark.faro.strict=false to use %s instead.",
            destination);
    assertThat(policy.declineOpaqueShuffle(REASON, false))
        .isEqualTo("A shuffle uses Spark's sort shuffle because it must");
    assertOutcome(() -> policy.declineOpaqueShuffle(REASON, true), "Faro cannot carry a shuffle");
    assertOutcome(() -> policy.checkStartUp(local), error);
  }

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          # fallback, Celeborn's policy, strict, the local backend is ruled out, error
          sort,     AUTO,  false, false,
          sort,     AUTO,  false, true,  local files cannot stand in
          sort,     AUTO,  true,  true,  spark.faro.strict=false
          sort,     NEVER, true,  true,  policy is NEVER
          backend,  AUTO,  false, false, spark.faro.fallback is backend
          celeborn, NEVER, true,  true,  spark.faro.fallback is celeborn
          """)
  void whetherAnOutageMovesAShuffleToLocalFiles(
      String fallback, String celebornsPolicy, boolean strict, String ruledOut, String error) {
    conf.set("spark.faro.fallback", fallback)
        .set(CELEBORNS_POLICY, celebornsPolicy)
        .set(RULES_OUT_LOCAL, ruledOut);

    assertOutcome(
        () ->
            policy.checkMoveToLocal(
                "It is down", backends.named("celeborn"), backends.named("local"), strict),
        error);
  }

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          # fallback, backend, the plugin that takes the place of Celeborn's
          sort,     celeborn,
          backend,  local,
          backend,  celeborn, dev.faro.RemoteShuffleIo
          celeborn, celeborn, org.apache.spark.shuffle.celeborn.CelebornShuffleDataIO
          """)
  void aPluginReportsReliableStorageOnlyWhereThatIsTrue(
      String fallback, String backend, String plugin) {
    conf.set("spark.faro.fallback", fallback)
        .set(ShuffleIoPlugin.KEY, "org.apache.spark.shuffle.celeborn.CelebornShuffleDataIO");

    assertThat(policy.configureIoPlugin(backends.named(backend)).isPresent())
        .isEqualTo(plugin == null);
    assertThat(conf.get(ShuffleIoPlugin.KEY, null)).isEqualTo(plugin);
  }

  private static void assertOutcome(ThrowingCallable check, String error) {
    Throwable thrown = catchThrowable(check);
    if (error == null) {
      assertThat(thrown).isNull();
    } else {
      assertThat(thrown).hasMessageContaining(error);
    }
  }
}
