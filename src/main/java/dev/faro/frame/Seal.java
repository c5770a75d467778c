package dev.faro.frame;

import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import org.jspecify.annotations.Nullable;

/**
 * Encrypts and decrypts ("seals" and "opens") a frame of map output with AES-GCM, and authenticates
 * its header too. It is not thread-safe.
 */
final class Seal {
  private static final int TAG_BYTES = 16;
  private static final int NONCE_BYTES = 12;
  private static final SecureRandom RANDOM = new SecureRandom();

  /** An encrypted payload is followed by this many bytes: its tag, then its nonce. */
  static final int BYTES = TAG_BYTES + NONCE_BYTES;

  private final SealKey key;
  private final Cipher cipher;
  private final ByteSink opened = new ByteSink();
  private byte @Nullable [] nonce;

  Seal(SealKey key) {
    this.key = key;
    try {
      this.cipher = Cipher.getInstance("AES/GCM/NoPadding");
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("This JVM has no AES-GCM, which sealed frames need", e);
    }
  }

  /** Encrypts in place the payload at the end of the frame, and appends the tag and the nonce. */
  void apply(ByteSink frame, int envelopeStart, int payloadStart) {
    int length = frame.length() - payloadStart;
    int nonceStart = frame.extend(BYTES) + TAG_BYTES;
    byte[] bytes = frame.bytes();
    System.arraycopy(nextNonce(), 0, bytes, nonceStart, NONCE_BYTES);
    try {
      start(Cipher.ENCRYPT_MODE, bytes, envelopeStart, payloadStart, nonceStart);
      cipher.doFinal(bytes, payloadStart, length, bytes, payloadStart);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("A frame could not be sealed", e);
    }
  }

  /** Decrypts a payload. The result is valid until the next call. */
  ByteSource open(byte[] bytes, int envelopeStart, int payloadStart, int length)
      throws CorruptFrameException {
    opened.extend(length + (long) TAG_BYTES);
    ByteSource payload = new ByteSource(opened.bytes(), 0, length);
    opened.clear();
    try {
      start(
          Cipher.DECRYPT_MODE,
          bytes,
          envelopeStart,
          payloadStart,
          payloadStart + length + TAG_BYTES);
      cipher.doFinal(bytes, payloadStart, length + TAG_BYTES, payload.bytes(), 0);
      return payload;
    } catch (AEADBadTagException e) {
      throw new CorruptFrameException("a frame does not match its seal", e);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("A frame could not be opened", e);
    }
  }

  long allocatedBytes() {
    return opened.bytes().length;
  }

  private void start(int mode, byte[] bytes, int envelopeStart, int payloadStart, int nonceStart)
      throws GeneralSecurityException {
    cipher.init(
        mode, key.aes, new GCMParameterSpec(TAG_BYTES * Byte.SIZE, bytes, nonceStart, NONCE_BYTES));
    cipher.updateAAD(bytes, envelopeStart, payloadStart - envelopeStart);
  }

  /**
   * Returns a fresh nonce. It is not derived from the header, which a rerun may repeat. Each writer
   * counts up from 96 random bits, and two such sequences are no more likely to overlap than random
   * nonces are to collide.
   */
  private byte[] nextNonce() {
    if (nonce == null) {
      nonce = new byte[NONCE_BYTES];
      RANDOM.nextBytes(nonce);
    }
    LittleEndian.putLong(nonce, 0, LittleEndian.getLong(nonce, 0) + 1);
    return nonce;
  }
}
