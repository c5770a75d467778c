package dev.faro.backend.storage;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.hadoop.fs.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Aborts the multipart uploads that killed executors have left in an object store. S3 charges for
 * their parts, which no listing shows and no delete removes.
 */
final class IncompleteUploads {
  private static final Logger LOG = LoggerFactory.getLogger(IncompleteUploads.class);

  /**
   * The timeout is short, since a connector may retry for minutes if the store does not support the
   * request.
   */
  private static final Duration LIMIT = Duration.ofSeconds(10);

  private IncompleteUploads() {}

  /**
   * Aborts the uploads below these folders. That needs permissions that shuffles do not, so a
   * failure is only logged.
   */
  static void abort(ObjectStore store, Collection<Path> folders) throws InterruptedException {
    try {
      List<CompletableFuture<?>> aborts = new ArrayList<>();
      for (Path folder : folders) {
        aborts.add(store.abortUploads(folder));
      }
      CompletableFuture.allOf(aborts.toArray(CompletableFuture<?>[]::new))
          .get(LIMIT.toMillis(), TimeUnit.MILLISECONDS);
    } catch (IOException | ExecutionException | TimeoutException | RuntimeException e) {
      LOG.warn(
          "Could not abort any incomplete uploads that killed executors may have left under {}. Allow s3:ListBucketMultipartUploads and s3:AbortMultipartUpload, or add a lifecycle rule that aborts them. The cause: {}",
          store.root(),
          e.toString());
    }
  }
}
