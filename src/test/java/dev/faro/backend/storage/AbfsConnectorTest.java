package dev.faro.backend.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.testing.Lines;
import dev.faro.testing.cloud.AbfsStandIn;
import dev.faro.testing.cloud.CloudStandIn.Request;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Tests Azure's real connector against a stand-in for its service. */
class AbfsConnectorTest extends ConnectorContract {
  @AutoClose private final AbfsStandIn service = new AbfsStandIn();

  @Override
  Map<String, String> settings() {
    return service.sparkSettings();
  }

  @Override
  List<Long> takeFetches() {
    return service.takeFetches();
  }

  /** Before Hadoop 3.4, the connector ignores the status that it is given. */
  @Test
  void aRangeNeedsItsOwnStatusOnlyOnSpark3() throws IOException {
    Path path = new Path(store.root(), "known");
    store.put(path, new byte[100]);
    FileStatus object = store.status(path);
    service.takeRequests();

    store.read(object, 10, 20);

    assertThat(service.takeRequests())
        .extracting(Request::method)
        .isEqualTo(Lines.atLeast("4.0") ? List.of("GET") : List.of("HEAD", "GET"));
  }
}
