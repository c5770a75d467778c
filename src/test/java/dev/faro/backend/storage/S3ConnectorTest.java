package dev.faro.backend.storage;

import dev.faro.testing.s3.S3Proxy;
import dev.faro.testing.s3.S3Proxy.Treatment;
import dev.faro.testing.s3.S3Server;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;

@S3Server.Needed
@Tag("s3")
class S3ConnectorTest extends ConnectorContract {
  private final List<Long> fetches = new CopyOnWriteArrayList<>();

  /** JUnit builds this class even to skip it, so the server must not start before it is needed. */
  @AutoClose private S3Proxy proxy;

  @Override
  Map<String, String> settings() throws IOException {
    proxy = new S3Proxy(S3Server.shared().port());
    proxy.treat(
        request -> {
          if (request.reads("/")) {
            fetches.add(request.rangeBytes());
          }
          return Treatment.PASS;
        });
    return S3Server.shared().sparkSettings(proxy.port());
  }

  @Override
  List<Long> takeFetches() {
    List<Long> taken = List.copyOf(fetches);
    fetches.clear();
    return taken;
  }
}
