package dev.faro.transport;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.faro.shaded.guava.hash.HashFunction;
import dev.faro.shaded.guava.hash.Hashing;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;
import org.apache.spark.SecurityManager;

/** A random key that signs text. It never shows in a string, except from {@link #export}. */
public final class Secret {
  private static final int BYTES = 32;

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
   * The secret that goes with an exported part. Executors get that part with their tasks, so it is
   * in no setting, log or page, but a watcher of the network may see it. Under {@code
   * spark.authenticate} the other part is Spark's secret, which every executor has and which never
   * travels.
   */
  public static Secret derive(String exported, SecurityManager security) {
    byte[] own = HexFormat.of().parseHex(exported);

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
