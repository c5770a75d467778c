package dev.faro.frame;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.faro.shaded.guava.hash.Hashing;
import javax.crypto.SecretKey;
import javax.crypto.spec.SecretKeySpec;

/**
 * Holds the AES key with which one shuffle's map output is encrypted. It appears in no string, and
 * cannot be serialized.
 */
public final class SealKey {
  final SecretKey aes;

  /**
   * Derives the key from the application's, so that neither another shuffle nor Spark's own
   * encryption uses the same one.
   */
  public SealKey(byte[] applicationKey, int shuffleId) {
    byte[] derived =
        Hashing.hmacSha256(applicationKey)
            .hashString("Faro's frames of shuffle " + shuffleId, UTF_8)
            .asBytes();
    this.aes = new SecretKeySpec(derived, "AES");
  }
}
