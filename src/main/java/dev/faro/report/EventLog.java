package dev.faro.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.faro.shim.Scala;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.LineNumberReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkConf;
import org.apache.spark.deploy.history.EventLogFileReader;
import org.apache.spark.scheduler.ReplayListenerBus;

/**
 * Replays one application's Spark event log, as a History Server does, to summarize its shuffles.
 * The log is a file, or a folder of rolling files.
 */
public record EventLog(FileSystem store, FileStatus root) {
  private static final String ROLLING_PREFIX = "eventlog_v2_";

  /**
   * The events that are skipped, because they are frequent or large and are not needed. Every other
   * line is parsed, so that corruption is noticed.
   */
  private static final List<String> UNUSED =
      Stream.of("TaskStart", "BlockUpdated", "JobStart", "StageExecutorMetrics")
          .map(name -> "{\"Event\":\"SparkListener" + name + "\"")
          .toList();

  /** Returns the logs at or below a path, sorted by name. */
  public static List<EventLog> find(FileSystem store, FileStatus place) throws IOException {
    if (!place.isDirectory() || place.getPath().getName().startsWith(ROLLING_PREFIX)) {
      return List.of(new EventLog(store, place));
    }
    FileStatus[] entries =
        store.listStatus(place.getPath(), path -> !path.getName().startsWith("."));
    Arrays.sort(entries);
    List<EventLog> logs = new ArrayList<>();
    for (FileStatus entry : entries) {
      logs.addAll(find(store, entry));
    }
    return logs;
  }

  /** Replays the log, holding only one line in memory at a time. */
  public Application read(SparkConf conf) throws IOException {
    EventLogFileReader reader =
        Scala.optional(EventLogFileReader.apply(store, root))
            .orElseThrow(() -> new IOException("it is not an event log"));
    ReportListener tab = new ReportListener(conf);
    ApplicationListener application = new ApplicationListener(tab);
    ReplayListenerBus bus = new ReplayListenerBus();
    bus.addListener(application);
    bus.addListener(tab);
    List<FileStatus> files = Scala.list(reader.listEventLogFiles());
    for (FileStatus file : files) {
      replay(file.getPath(), !reader.completed() && file.equals(files.get(files.size() - 1)), bus);
    }
    return application.finish(!reader.completed());
  }

  private void replay(Path file, boolean isGrowing, ReplayListenerBus bus) throws IOException {
    try (LineNumberReader lines =
        new LineNumberReader(
            new InputStreamReader(EventLogFileReader.openEventLog(file, store), UTF_8))) {
      Iterator<String> events =
          Stream.generate(() -> nextLine(lines, isGrowing))
              .takeWhile(Optional::isPresent)
              .map(Optional::get)
              .iterator();
      boolean whole;
      try {
        whole =
            bus.replay(
                Scala.scalaIterator(events),
                file.getName(),
                isGrowing,
                line -> UNUSED.stream().noneMatch(line::startsWith));
      } catch (Exception e) {
        // Do not pass Jackson's exception on, since its message would quote the line.
        if (!(e instanceof JsonProcessingException)) {
          throw e;
        }
        whole = false;
      }
      if (!whole) {
        throw new IOException(
            "line %d of %s is not an event"
                .formatted(Math.max(1, lines.getLineNumber()), file.getName()));
      }
    }
  }

  private static Optional<String> nextLine(BufferedReader lines, boolean isGrowing) {
    try {
      return Optional.ofNullable(lines.readLine());
    } catch (IOException e) {
      if (isGrowing) {
        // The log is still being written, and its last compression block is incomplete.
        return Optional.empty();
      }
      throw Scala.raise(e);
    }
  }
}
