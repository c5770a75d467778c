package dev.faro.backend.storage;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.UserPrincipal;

/** An executor's check that a {@code file:} path is the driver's folder, and both can use it. */
final class SharedMountCheck {
  private static final String SUPERUSER = "root";

  private SharedMountCheck() {}

  /**
   * A folder that each machine has for itself would take every write, and fail every read. What
   * another user writes is private, so the driver could never delete it.
   */
  static void require(ObjectPaths keys) throws IOException {
    if (!keys.isOnMount()) {
      return;
    }
    try {
      UserPrincipal driver = Files.getOwner(local(keys.lease()));
      UserPrincipal executor = ownerOfNewFile(keys);
      if (!driver.equals(executor) && !driver.getName().equals(SUPERUSER)) {
        throw new IOException(
            "The driver and this executor write to %s as different users, %s and %s, so the driver could not delete this executor's files. Run both as the same user, or use HDFS or an object store."
                .formatted(keys.root(), driver.getName(), executor.getName()));
      }
    } catch (NoSuchFileException e) {
      throw new IOException(
          "This executor does not see the driver's files under %s. Mount the same folder on every machine, or use an object store."
              .formatted(keys.root()),
          e);
    } catch (AccessDeniedException e) {
      throw new IOException(
          "The driver may write to %s, but this executor, which runs as %s, may not. Run both as the same user, or use HDFS or an object store."
              .formatted(keys.root(), System.getProperty("user.name")),
          e);
    }
  }

  /** A mount may map users, so the name of this process's user says nothing. */
  private static UserPrincipal ownerOfNewFile(ObjectPaths keys) throws IOException {
    // Named as a lease, so that it is swept if this process dies now.
    Path probe =
        Files.createFile(
            local(ObjectPaths.forNewApplication(keys.root(), keys.leaseTime()).lease()));
    try {
      return Files.getOwner(probe);
    } finally {
      Files.delete(probe);
    }
  }

  private static Path local(org.apache.hadoop.fs.Path path) {
    return Path.of(path.toUri().getPath());
  }
}
