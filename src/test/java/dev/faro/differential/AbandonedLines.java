package dev.faro.differential;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.Logger;
import org.apache.logging.log4j.core.appender.AbstractAppender;
import org.apache.logging.log4j.core.config.Property;

/** Collects what Faro logs about abandoned optimizations, at any level, until it is closed. */
final class AbandonedLines extends AbstractAppender implements AutoCloseable {
  private final List<String> lines = new CopyOnWriteArrayList<>();

  /** The tests' configuration names this logger, and sets it to INFO. */
  private final Logger logger = (Logger) LogManager.getLogger("dev.faro");

  AbandonedLines() {
    super("abandoned", null, null, false, Property.EMPTY_ARRAY);
    start();
    logger.addAppender(this);
  }

  List<String> lines() {
    return List.copyOf(lines);
  }

  @Override
  public void append(LogEvent event) {
    if (event.getLoggerName().equals("dev.faro.util.AbandonedOptimizations")) {
      lines.add(event.getMessage().getFormattedMessage());
    }
  }

  @Override
  public void close() {
    logger.removeAppender(this);
    stop();
  }
}
