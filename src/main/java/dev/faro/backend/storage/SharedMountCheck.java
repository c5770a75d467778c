package dev.faro.backend.storage;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.UserPrincipal;

/**
 * Checks on an executor that a {@code file:} storage path is the same folder that the driver sees,
 * and that the driver can delete the executor's files.
 */
final class SharedMountCheck {
  private static final String SUPERUSER = "root";

  private SharedMountCheck() {}

  /**
   * Throws unless the mount is shared and usable. With a separate folder on each machine, writes
   * would succeed but other machines' reads would fail. Files are private, so the driver could
   * never delete those of another user.
   */
  static void require(ObjectPaths paths) throws IOException {
    if (!paths.isOnMount()) {
      return;
    }
    try {
      UserPrincipal driver = Files.getOwner(local(paths.lease()));
      UserPrincipal executor = ownerOfNewFile(paths);
      if (!driver.equals(executor) && !driver.getName().equals(SUPERUSER)) {
        throw new IOException(
            "The driver and this executor write to %s as different users, %s and %s, so the driver could not delete this executor's files. Run both as the same user, or use HDFS or an object store."
                .formatted(paths.root(), driver.getName(), executor.getName()));
      }
    } catch (NoSuchFileException e) {
      throw new IOException(
          "This executor does not see the driver's files under %s. Mount the same folder on every machine, or use an object store."
              .formatted(paths.root()),
          e);
    } catch (AccessDeniedException e) {
      throw new IOException(
          "The driver may write to %s, but this executor, which runs as %s, may not. Run both as the same user, or use HDFS or an object store."
              .formatted(paths.root(), System.getProperty("user.name")),
          e);
    }
  }

  /**
   * Creates a file to learn its owner. A mount may map users, so this process's user name is not
   * reliable.
   */
  private static UserPrincipal ownerOfNewFile(ObjectPaths paths) throws IOException {
    // It is named like a lease, so that it is cleaned up as an orphan if this process dies now.
    Path probe =
        Files.createFile(
            local(ObjectPaths.forNewApplication(paths.root(), paths.leaseTime()).lease()));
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
