package dev.faro.tools;

import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.spark.package$;

/** The machine and the software that a benchmark ran on. */
public record Environment(
    String cpu, int cores, long memoryBytes, String os, String jdk, String sparkVersion) {

  public static Environment current() throws IOException {
    var system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    return new Environment(
        cpuModel(),
        system.getAvailableProcessors(),
        system.getTotalMemorySize(),
        String.join(" ", system.getName(), system.getVersion(), system.getArch()),
        System.getProperty("java.vm.name") + " " + Runtime.version(),
        package$.MODULE$.SPARK_VERSION());
  }

  private static String cpuModel() throws IOException {
    Path cpuInfo = Path.of("/proc/cpuinfo");
    String text = Files.isReadable(cpuInfo) ? Files.readString(cpuInfo) : "";
    return text.lines()
        .filter(line -> line.startsWith("model name"))
        .map(line -> line.substring(line.indexOf(':') + 1).strip())
        .findFirst()
        .orElse("unknown");
  }
}
