package dev.faro.cluster;

import dev.faro.testing.Commands;
import dev.faro.testing.Directories;
import dev.faro.testing.cluster.SparkHome;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** An installation of Spark that knows nothing of Faro. It is kept, for its logs. */
record BareSpark(Path home) {
  static BareSpark install() throws IOException {
    Path home = Directories.createTemporary("spark-home-").toAbsolutePath();
    SparkHome.create(home, Artifacts.sparkJars());
    Files.createDirectory(home.resolve("tmp"));
    return new BareSpark(home);
  }

  /** Starts one of Spark's programs as its scripts would. */
  ProcessBuilder command(Class<?> main, List<String> arguments) {
    List<String> command =
        Commands.java(
            "-Xmx768m",
            "-Djava.io.tmpdir=" + home.resolve("tmp"),
            "-cp",
            "conf" + File.pathSeparator + "jars/*",
            main.getName());
    command.addAll(arguments);

    ProcessBuilder builder = new ProcessBuilder(command).directory(home.toFile());
    Map<String, String> environment = builder.environment();
    environment.keySet().removeIf(name -> name.startsWith("SPARK_"));
    environment.put("JAVA_HOME", System.getProperty("java.home"));
    environment.put("SPARK_HOME", home.toString());
    environment.put("SPARK_SCALA_VERSION", SparkHome.scalaBinaryVersion());
    environment.put("SPARK_LOCAL_IP", "127.0.0.1");
    environment.put("CELEBORN_LOCAL_HOSTNAME", "127.0.0.1");
    return builder;
  }
}
