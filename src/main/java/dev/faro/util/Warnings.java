package dev.faro.util;

import java.util.Collections;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Logs each distinct warning only once, since AQE and streaming plan the same exchange many times.
 */
public final class Warnings {
  private static final Logger LOG = LoggerFactory.getLogger(Warnings.class);
  private static final int REMEMBERED = 256;

  private final Set<String> recent = Collections.newSetFromMap(BoundedCollections.map(REMEMBERED));

  public synchronized void warn(String message) {
    if (recent.add(message)) {
      LOG.warn(Text.sanitize(message));
    }
  }
}
