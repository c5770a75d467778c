package dev.faro.tools;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.faro.FaroShuffleManager;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.zip.ZipFile;

/** Names a build of Faro by what is in its jar, so that rebuilding the same code keeps the name. */
public final class JarDigest {
  private JarDigest() {}

  public static String ofFaro() throws IOException {
    try (ZipFile jar = new ZipFile(locationOf(FaroShuffleManager.class).toFile())) {
      String contents =
          jar.stream()
              .filter(entry -> !entry.getName().startsWith("META-INF/maven/"))
              .map(entry -> entry.getName() + " " + entry.getCrc())
              .sorted()
              .collect(Collectors.joining("\n"));
      return UUID.nameUUIDFromBytes(contents.getBytes(UTF_8)).toString().substring(0, 8);
    }
  }

  private static Path locationOf(Class<?> type) {
    return Path.of(URI.create(type.getProtectionDomain().getCodeSource().getLocation().toString()));
  }
}
