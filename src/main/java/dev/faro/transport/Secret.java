package dev.faro.transport;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.faro.shaded.guava.hash.HashFunction;
import dev.faro.shaded.guava.hash.Hashing;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Map;
import java.util.WeakHashMap;
import org.apache.spark.SecurityManager;
import org.apache.spark.SparkEnv;

/** A random key that signs text. It never shows in a string, except from {@link #export}. */
public final class Secret {
  private static final int BYTES = 32;
  private static final Map<SparkEnv, Secret> OF_APPLICATION = new WeakHashMap<>();

  private final byte[] key;
  private final HashFunction hmac;

  private Secret(byte[] key) {
    this.key = key;
    this.hmac = Hashing.hmacSha256(key);
  }

  public static Secret random() {
    byte[] key = new byte[BYTES];
    new SecureRandom().nextBytes(key);
    return new Secret(key);
  }

  /**
   * The running application's own part of its secret, on its driver. Executors get it with their
   * tasks, so it is in no setting, log or page, but a watcher of the network may see it.
   */
  public static synchronized Secret ofApplication() {
    return OF_APPLICATION.computeIfAbsent(SparkEnv.get(), env -> random());
  }

  /**
   * The secret that goes with an exported part. Under {@code spark.authenticate} the other part is
   * Spark's secret, which every executor has and which never travels.
   */
  public static Secret derive(String exported) {
    byte[] own = HexFormat.of().parseHex(exported);
    SecurityManager security = SparkEnv.get().securityManager();
    return security.isAuthenticationEnabled()
        ? new Secret(
            Hashing.hmacSha256(security.getSecretKey().getBytes(UTF_8)).hashBytes(own).asBytes())
        : new Secret(own);
  }

  public String export() {
    return HexFormat.of().formatHex(key);
  }

  /** 64 hexadecimal digits. */
  public String sign(String text) {
    return hmac.hashString(text, US_ASCII).toString();
  }

  /** Takes the same time wherever a wrong signature differs. */
  public boolean signed(String text, String signature) {
    return MessageDigest.isEqual(sign(text).getBytes(US_ASCII), signature.getBytes(US_ASCII));
  }
}
