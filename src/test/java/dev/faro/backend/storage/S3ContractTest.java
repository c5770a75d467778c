package dev.faro.backend.storage;

import dev.faro.spi.BackendContract;
import dev.faro.spi.Generation;
import dev.faro.spi.ShuffleBackend;
import dev.faro.testing.s3.S3Server;
import java.util.Map;
import org.junit.jupiter.api.Tag;

@S3Server.Needed
@Tag("every-line")
@Tag("s3")
class S3ContractTest extends BackendContract {
  @Override
  protected ShuffleBackend backend() {
    return new StorageBackend();
  }

  @Override
  protected Map<String, String> settings() {
    return S3Server.shared().sparkSettings();
  }

  @Override
  protected boolean holds(Generation generation) {
    String folder = ObjectPaths.of(generation).application() + "/" + generation.id() + "/";
    return S3Server.shared().objects().stream()
        .anyMatch(object -> object.getPath().toString().contains(folder));
  }
}
