package dev.faro.testing;

import dev.faro.testing.s3.S3Server;
import java.nio.file.Path;
import java.util.Map;

/** A place for the storage backend in tests that are not about it. */
public final class StoragePaths {
  private StoragePaths() {}

  /** In the S3 server if there is one, and otherwise in a new folder. */
  public static Map<String, String> sparkSettings() {
    return S3Server.isInstalled()
        ? S3Server.shared().sparkSettings()
        : inFolder(Directories.createTemporary("storage-"));
  }

  public static Map<String, String> inFolder(Path folder) {
    return Map.of("spark.faro.storage.path", folder.toAbsolutePath().toUri().toString());
  }
}
