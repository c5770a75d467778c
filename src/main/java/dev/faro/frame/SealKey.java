package dev.faro.frame;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.faro.shaded.guava.hash.Hashing;
import javax.crypto.SecretKey;
import javax.crypto.spec.SecretKeySpec;

/** The key of one shuffle's frames. It shows in no string, and cannot be serialized. */
public final class SealKey {
  final SecretKey aes;

  /** Derived, so that neither another shuffle nor Spark's own encryption shares it. */
  public SealKey(byte[] applicationKey, int shuffleId) {
    byte[] derived =
        Hashing.hmacSha256(applicationKey)
            .hashString("Faro's frames of shuffle " + shuffleId, UTF_8)
            .asBytes();
    this.aes = new SecretKeySpec(derived, "AES");
  }
}
