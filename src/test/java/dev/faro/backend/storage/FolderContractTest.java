package dev.faro.backend.storage;

import dev.faro.spi.BackendContract;
import dev.faro.spi.Generation;
import dev.faro.spi.ShuffleBackend;
import dev.faro.testing.Directories;
import dev.faro.testing.StoragePaths;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;

@Tag("every-line")
class FolderContractTest extends BackendContract {
  private final Path folder = Directories.createTemporary("storage-");

  @Override
  protected ShuffleBackend backend() {
    return new StorageBackend();
  }

  @Override
  protected Map<String, String> settings() {
    return StoragePaths.inFolder(folder);
  }

  @Override
  protected boolean holds(Generation generation) {
    return Directories.filesBelow(folder.toFile())
        .anyMatch(file -> file.getParentFile().getName().equals("" + generation.id()));
  }
}
