package dev.faro.sql.plan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.testing.cluster.Jars;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.apache.spark.sql.execution.SparkPlan;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A new operator of Spark's must be read, and classified for each rewrite, before Faro ships. */
@Tag("every-line")
class OperatorListTest {
  private static final String FILE = "rewrites/operators.txt";

  @Test
  void everyPhysicalOperatorOfSparkIsClassified() throws Exception {
    Map<String, List<String>> classified = readFile();
    List<Class<?>> operators = sparksOperators();
    assertThat(operators).hasSizeGreaterThan(100);
    assertThat(operators.stream().map(Class::getSimpleName))
        .as("operators to add to " + FILE)
        .filteredOn(name -> !classified.containsKey(name))
        .isEmpty();
    for (Class<?> operator : operators) {
      assertThat(
              Stream.of(OperatorList.values()).filter(list -> list.has(operator)).map(Enum::name))
          .as(operator.getName())
          .containsExactlyInAnyOrderElementsOf(classified.get(operator.getSimpleName()));
    }
  }

  private static Map<String, List<String>> readFile() throws IOException {
    Map<String, List<String>> classified = new HashMap<>();
    try (InputStream in = OperatorListTest.class.getClassLoader().getResourceAsStream(FILE)) {
      List<String> lists = null;
      for (String line : new String(in.readAllBytes(), UTF_8).lines().toList()) {
        List<String> words =
            Stream.of(line.split("[\\[\\] ]")).filter(word -> !word.isEmpty()).toList();
        if (line.startsWith("[")) {
          lists = words;
        } else if (!line.startsWith("#")) {
          for (String name : words) {
            assertThat(classified.put(name, lists)).as(name + " is listed once").isNull();
          }
        }
      }
    }
    return classified;
  }

  private static List<Class<?>> sparksOperators() throws IOException, ClassNotFoundException {
    List<Class<?>> operators = new ArrayList<>();
    try (JarFile jar = new JarFile(Jars.holding(SparkPlan.class).toFile())) {
      for (JarEntry entry : Collections.list(jar.entries())) {
        if (entry.getName().matches("org/apache/spark/.*\\.class")) {
          String name = entry.getName().replaceFirst("\\.class$", "").replace('/', '.');
          Class<?> type = Class.forName(name, false, SparkPlan.class.getClassLoader());
          if (SparkPlan.class.isAssignableFrom(type) && !Modifier.isAbstract(type.getModifiers())) {
            operators.add(type);
          }
        }
      }
    }
    return operators;
  }
}
