package dev.faro.tools.suites;

import dev.faro.util.AbandonedOptimizations;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.Logger;
import org.apache.logging.log4j.core.appender.AbstractAppender;
import org.apache.logging.log4j.core.config.Property;

/**
 * Tells a recorder of each optimization that Faro abandons. The query still gives the right answer,
 * so only the log shows it.
 */
final class AbandonedLines extends AbstractAppender implements AutoCloseable {
  private final Logger logger = (Logger) LogManager.getLogger(AbandonedOptimizations.class);
  private final Recorder recorder;

  AbandonedLines(Recorder recorder) {
    super(AbandonedLines.class.getName(), null, null, true, Property.EMPTY_ARRAY);
    this.recorder = recorder;
    start();
    logger.addAppender(this);
  }

  @Override
  public void append(LogEvent event) {
    // The first sentence names the optimization and the reason, and the rest gives details.
    String line = event.getMessage().getFormattedMessage();
    recorder.countAbandoned(line.split("\\. ", 2)[0], event.getThrown());
  }

  @Override
  public void close() {
    logger.removeAppender(this);
    stop();
  }
}
