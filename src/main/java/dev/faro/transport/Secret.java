package dev.faro.transport;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.faro.shaded.guava.hash.HashFunction;
import dev.faro.shaded.guava.hash.Hashing;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;
import org.apache.spark.SecurityManager;

/**
 * A secret key that signs and verifies text with HMAC-SHA256. Only {@link #export} reveals the key
 * as a string.
 */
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
   * Derives an executor's secret from the key that the driver exported.
   *
   * <p>Executors receive the exported key with their tasks, so it is in no setting, log or UI page,
   * but an eavesdropper may see it. Under {@code spark.authenticate} it is therefore combined with
   * Spark's own secret, which every executor has and which is never sent.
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

  /** Returns the signature as 64 hexadecimal digits. */
  public String sign(String text) {
    return hmac.hashString(text, US_ASCII).toString();
  }

  /**
   * Verifies a signature in constant time, so that timing does not reveal where a wrong one
   * differs.
   */
  public boolean signed(String text, String signature) {
    return MessageDigest.isEqual(sign(text).getBytes(US_ASCII), signature.getBytes(US_ASCII));
  }
}
