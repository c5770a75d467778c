package dev.faro.backend.celeborn.client;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.commons.lang3.reflect.MethodUtils;

/**
 * Wraps Celeborn's input stream so that a corrupt batch header becomes an {@link IOException}, and
 * thus a fetch failure. The client trusts each header: it indexes an array by the map's number, and
 * allocates the stated length.
 */
final class BatchStream extends FilterInputStream {
  private static final String ALLOCATING_METHOD = "fillBuffer";

  BatchStream(InputStream batches) {
    super(batches);
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    try {
      return in.read(target, offset, length);
    } catch (IndexOutOfBoundsException | IllegalArgumentException e) {
      throw new IOException("A stored batch has a damaged header: " + e, e);
    } catch (OutOfMemoryError e) {
      StackTraceElement[] stack = e.getStackTrace();
      // The JVM gives a stack trace only to its first few OutOfMemoryErrors.
      boolean inBatch = stack.length == 0 || stack[0].getMethodName().equals(ALLOCATING_METHOD);
      if (inBatch && headerClaimsTooMuch()) {
        // The OutOfMemoryError is not attached as the cause, or Spark would find it and kill the
        // executor.
        throw new IOException("A stored batch claims more bytes than its chunk holds");
      }
      throw e;
    }
  }

  /** Whether the length just read runs past its chunk. No client has a public way to tell. */
  private boolean headerClaimsTooMuch() {
    try {
      Object chunk = FieldUtils.readDeclaredField(in, "currentChunk", true);
      int headerEnd = (int) MethodUtils.invokeMethod(chunk, "readerIndex");
      ByteBuffer length =
          (ByteBuffer)
              MethodUtils.invokeMethod(
                  chunk, "nioBuffer", headerEnd - Integer.BYTES, Integer.BYTES);
      return length.order(ByteOrder.nativeOrder()).getInt()
          > (int) MethodUtils.invokeMethod(chunk, "readableBytes");
    } catch (ReflectiveOperationException | RuntimeException noHeaderWasRead) {
      return false;
    }
  }
}
