package dev.faro.backend.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.testing.cloud.CloudStandIn.Request;
import dev.faro.testing.cloud.GcsConnector;
import dev.faro.testing.cloud.GcsStandIn;
import dev.faro.testing.faults.Wait;
import java.io.IOException;
import java.io.PipedInputStream;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Tests Google's real connector against a stand-in for its service. */
@ExtendWith(GcsConnector.class)
class GcsConnectorTest extends ConnectorContract {
  private static final int UPLOADS = 8;

  @AutoClose private final GcsStandIn service = new GcsStandIn();

  /** With settings that might suit the user's tables. */
  @Override
  Map<String, String> settings() {
    Map<String, String> settings = new HashMap<>(service.sparkSettings());
    settings.put("spark.hadoop.fs.gs.inputstream.fadvise", "SEQUENTIAL");
    settings.put("spark.hadoop.fs.gs.outputstream.upload.chunk.size", "" + (32 << 20));
    return settings;
  }

  @Override
  List<Long> takeFetches() {
    return service.takeFetches();
  }

  @Test
  void anOpenUploadHoldsLittleMoreThanOneChunk() throws IOException {
    long before = liveHeapBytes();
    List<FSDataOutputStream> uploads = new ArrayList<>();
    for (int upload = 0; upload < UPLOADS; upload++) {
      uploads.add(store.create(new Path(store.root(), "open-" + upload)));
    }
    Wait.until("each upload to allocate its chunk", () -> uploadsWaitingForBytes() == UPLOADS);

    long each = (liveHeapBytes() - before) / UPLOADS;

    for (FSDataOutputStream upload : uploads) {
      upload.close();
    }
    assertThat(each).isLessThan(16 << 20);
  }

  @Test
  void aStatusAndEachRangeAreOneRequest() throws IOException {
    Path path = new Path(store.root(), "known");
    store.put(path, new byte[100]);
    service.takeRequests();

    FileStatus object = store.status(path);
    store.read(object, 10, 20);
    store.read(object, 50, 30);

    assertThat(service.takeRequests())
        .extracting(Request::bytesFetched)
        .containsExactly(0L, 20L, 30L);
  }

  /** A listing costs as much as an upload. */
  @Test
  void anUploadListsNothing() throws IOException {
    service.takeRequests();

    store.put(new Path(store.root(), "new"), new byte[100]);

    assertThat(service.takeRequests())
        .isNotEmpty()
        .noneMatch(each -> each.target().contains("prefix="));
  }

  /** A marker that landed after the application's last delete would stay until a sweep. */
  @Test
  void aDeleteWritesNoMarkerForItsFolder() throws IOException {
    Path generation = new Path(store.root(), "application/0");
    store.put(new Path(generation, "map-1"), new byte[1]);

    store.delete(generation);

    assertThat(service.names()).noneMatch(name -> name.contains("application"));
  }

  private static long liveHeapBytes() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }

  /** Each has a thread, which fills its chunk from a pipe. */
  private static long uploadsWaitingForBytes() {
    return Thread.getAllStackTraces().values().stream()
        .map(Arrays::toString)
        .filter(stack -> stack.contains(PipedInputStream.class.getName()))
        .filter(stack -> stack.contains("MediaHttpUploader"))
        .count();
  }
}
