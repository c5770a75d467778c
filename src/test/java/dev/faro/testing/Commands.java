package dev.faro.testing;

import dev.faro.testing.cluster.SparkHome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Runs a program to its end. */
public final class Commands {
  public record Result(int status, String out, String errors) {}

  private Commands() {}

  /** The command of a short-lived JVM that can run Spark. More may be added to it. */
  public static List<String> java(String... arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(SparkHome.LEAN_JVM);
    command.add("@" + Path.of("src", "test", "resources", "spark-jvm.args").toAbsolutePath());
    command.addAll(List.of(arguments));
    return command;
  }

  public static Result run(ProcessBuilder command) throws IOException, InterruptedException {
    Path directory = Directories.createTemporary("command");
    Path out = directory.resolve("out");
    Path errors = directory.resolve("errors");
    Process process = command.redirectOutput(out.toFile()).redirectError(errors.toFile()).start();
    try {
      if (!process.waitFor(5, TimeUnit.MINUTES)) {
        throw new AssertionError(command.command() + " did not end:\n" + Files.readString(errors));
      }
      return new Result(process.exitValue(), Files.readString(out), Files.readString(errors));
    } finally {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly();
      Directories.deleteTree(directory);
    }
  }
}
