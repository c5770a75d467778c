package dev.faro.cli;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Parses and holds the command-line arguments of the {@link Report} tool. */
record ReportOptions(List<String> places, Format format, Optional<Path> out) {
  enum Format {
    TABLE,
    JSON,
    HTML
  }

  static final String USAGE =
      """
      Usage: spark-submit --class dev.faro.cli.Report faro.jar LOGS... [--format table|json|html] [--out FILE]
      Adds up the event logs in folders or at URIs, such as spark.eventLog.dir.
      It prints a table, or writes FILE, by default as JSON or HTML if its name ends so.
      """;

  /** Throws an {@link IllegalArgumentException} that says what is wrong with a bad argument. */
  static ReportOptions parse(String... arguments) {
    List<String> places = new ArrayList<>();
    Map<String, String> named = new HashMap<>();
    for (Iterator<String> rest = List.of(arguments).iterator(); rest.hasNext(); ) {
      String argument = rest.next();
      String[] parts = argument.split("=", 2);
      if (!argument.startsWith("-") && !argument.isBlank()) {
        places.add(argument);
      } else if (!List.of("--format", "--out").contains(parts[0])) {
        throw new IllegalArgumentException("'%s' is not an option.".formatted(parts[0]));
      } else if (parts.length == 1 && !rest.hasNext()) {
        throw new IllegalArgumentException(argument + " needs a value.");
      } else {
        named.put(parts[0], parts.length == 2 ? parts[1] : rest.next());
      }
    }
    if (places.isEmpty()) {
      throw new IllegalArgumentException("Name a folder of event logs.");
    }
    Optional<Path> out = Optional.ofNullable(named.get("--out")).map(ReportOptions::writable);
    String given = named.get("--format");
    Format format =
        given == null
            ? formatNamed(named.getOrDefault("--out", "").replaceFirst(".*\\.", ""))
                .orElse(Format.TABLE)
            : formatNamed(given)
                .orElseThrow(
                    () ->
                        new IllegalArgumentException(
                            "--format is '%s', but it must be table, json or html."
                                .formatted(given)));
    return new ReportOptions(places, format, out);
  }

  private static Optional<Format> formatNamed(String name) {
    return Stream.of(Format.values()).filter(each -> each.name().equalsIgnoreCase(name)).findAny();
  }

  /** Checks the output file before the logs are read, which may take a long time. */
  private static Path writable(String name) {
    Path file = Path.of(name).toAbsolutePath();
    Path folder = file.resolveSibling(".");
    if (Files.isDirectory(file)
        || !Files.isDirectory(folder)
        || !Files.isWritable(Files.exists(file) ? file : folder)) {
      throw new IllegalArgumentException(
          "--out must name a local file that can be written, in a folder that exists.");
    }
    return file;
  }
}
