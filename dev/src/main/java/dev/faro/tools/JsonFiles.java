package dev.faro.tools;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Saved results. A file is moved into place whole, so a killed run leaves none half written. */
public final class JsonFiles {
  private static final ObjectMapper JSON = new ObjectMapper();

  private JsonFiles() {}

  public static <T> Optional<T> read(Path file, Class<T> type) {
    try {
      return Files.exists(file)
          ? Optional.of(JSON.readValue(file.toFile(), type))
          : Optional.empty();
    } catch (IOException e) {
      throw ToolException.failed(
          "%s cannot be read (%s); delete it".formatted(file, ToolException.firstLine(e)));
    }
  }

  public static void write(Path file, Object value) {
    try {
      Path draft = Files.createTempFile(Files.createDirectories(file.getParent()), ".", ".tmp");
      Files.write(draft, JSON.writeValueAsBytes(value));
      Files.move(draft, file, ATOMIC_MOVE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
