package dev.faro.tools.chaos;

import dev.faro.testing.s3.S3Proxy;
import dev.faro.testing.s3.S3Server;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;

/** The S3 server, and the proxy through which the application reaches it. */
record Store(S3Server server, S3Proxy proxy) {
  /** Short, so that sweeps run all through the rounds. */
  static final String LEASE_TIME = "10s";

  Map<String, String> sparkSettings() {
    Map<String, String> settings = new HashMap<>(server.sparkSettings(proxy.port()));
    settings.put("spark.faro.storage.merge", "always");
    settings.put("spark.faro.storage.leaseTime", LEASE_TIME);
    return settings;
  }

  List<String> objects() {
    return server.objects().stream().map(object -> object.getPath().toString()).toList();
  }

  /** A running application has one. */
  List<String> objectsBesidesOneLease() {
    List<String> objects = objects();
    return objects.size() == 1 && objects.get(0).contains("/lease-") ? List.of() : objects;
  }

  /** Returns whether the object was there. */
  boolean damage(int generationId, long attemptId, Fault fault) throws IOException {
    Optional<org.apache.hadoop.fs.Path> victim =
        server.objects().stream()
            .map(FileStatus::getPath)
            .filter(
                path -> path.toString().endsWith("/%d/map-%d".formatted(generationId, attemptId)))
            .findFirst();
    if (victim.isEmpty()) {
      return false;
    }
    FileSystem bucket = server.bucket();
    if (fault.kind() == FaultKind.DELETE_FILE) {
      return bucket.delete(victim.get(), false);
    }
    byte[] bytes;
    try (InputStream in = bucket.open(victim.get())) {
      bytes = in.readAllBytes();
    }
    int position = fault.choice() % bytes.length;
    bytes[position] ^= (byte) (1 << (fault.choice() % 8));
    try (OutputStream out = bucket.create(victim.get())) {
      out.write(bytes, 0, fault.kind() == FaultKind.CUT_FILE ? position : bytes.length);
    }
    return true;
  }
}
