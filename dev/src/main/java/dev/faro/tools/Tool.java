package dev.faro.tools;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import org.slf4j.LoggerFactory;

/** What every command shares: progress, one-line errors, and cleanup that also follows Ctrl-C. */
public final class Tool {
  public interface Body {
    void run(Tool tool) throws IOException;
  }

  private final String name;
  private final long startNanos = System.nanoTime();
  private final Deque<AutoCloseable> resources = new ArrayDeque<>();
  private volatile boolean exiting;

  private Tool(String name) {
    this.name = name;
  }

  public static void run(String name, Body body) {
    Tool tool = new Tool(name);
    Runtime.getRuntime().addShutdownHook(new Thread(tool::closeResources));
    int status = 0;
    try {
      body.run(tool);
    } catch (ToolException e) {
      tool.report(e.getMessage());
      status = e.exitStatus();
    } catch (Exception e) {
      LoggerFactory.getLogger(Tool.class).error("{} failed", name, e);
      String cause = e.getClass().getSimpleName() + ": " + ToolException.firstLine(e);
      tool.report(cause + "; see " + Workspace.log(name));
      status = 1;
    }
    System.exit(status);
  }

  public String name() {
    return name;
  }

  public void progress(String message) {
    System.err.printf("[%3ds] %s%n", (System.nanoTime() - startNanos) / 1_000_000_000, message);
  }

  /** Resources close in the reverse of this order. */
  public synchronized <T extends AutoCloseable> T closeOnExit(T resource) {
    resources.push(resource);
    return resource;
  }

  private void report(String message) {
    // After Ctrl-C, failures are only the echo of the cleanup.
    if (!exiting) {
      System.err.println("error: " + message);
    }
  }

  private synchronized void closeResources() {
    exiting = true;
    for (AutoCloseable resource : resources) {
      try {
        resource.close();
      } catch (Exception e) {
        System.err.println("warning: cleanup failed: " + ToolException.firstLine(e));
      }
    }
  }
}
