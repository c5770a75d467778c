package dev.faro.backend.storage;

import java.io.FileNotFoundException;
import java.io.IOException;
import org.apache.hadoop.fs.ChecksumException;
import org.apache.hadoop.hdfs.BlockMissingException;
import org.jspecify.annotations.Nullable;

/**
 * Thrown when a stored shuffle object does not have the length or the checksum that it was written
 * with.
 */
final class DamagedObjectException extends IOException {
  private static final long serialVersionUID = 1L;

  DamagedObjectException(String message) {
    super(message);
  }

  /** Whether a failure means that an object is lost, and not just that one request failed. */
  static boolean meansLoss(@Nullable Throwable failure) {
    return failure instanceof DamagedObjectException
        // The JDK also throws this when it has no permission to open a file.
        || (failure instanceof FileNotFoundException && PermanentError.of(failure).isEmpty())
        || failure instanceof ChecksumException
        || failure instanceof BlockMissingException;
  }
}
