package dev.faro;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Keeps the package map of docs/architecture.md true. */
class ArchitectureTest {
  private static final List<String> LEAVES = List.of("config", "metrics", "shim", "util");

  private static final Map<String, List<String>> MAY_USE =
      Map.ofEntries(
          entry("plan", List.of("exchange", "partition", "column", "spi")),
          entry("api", List.of("exchange", "column", "spi")),
          entry("cli", List.of("plan", "exchange", "spi")),
          entry("ui", List.of()),
          entry("exchange", List.of("partition", "frame", "column", "spi")),
          entry("partition", List.of("column")),
          entry("frame", List.of("column", "shaded")),
          entry("column", List.of()),
          entry("spi", List.of()),
          entry("pipelined", List.of("frame", "column", "transport")),
          entry("transport", List.of("shaded")),
          entry("backend.common", List.of("spi")),
          entry("backend.local", List.of("spi", "backend.common")),
          entry("backend.celeborn", List.of("spi", "backend.common")),
          entry("backend.flight", List.of("spi", "backend.common", "transport")),
          entry("backend.uniffle", List.of("spi", "backend.common")));

  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          // ArchUnit's own filter misses the directories of other Spark lines.
          .withImportOption(location -> !location.contains("/target/test-classes"))
          .withImportOption(location -> !location.contains("/dev/faro/shaded/"))
          .importPackages("dev.faro");

  @Test
  void packagesUseOnlyThoseBelowThem() {
    MAY_USE.forEach(
        (name, below) ->
            assertUsesOnly(name, Stream.of(List.of(name), below, LEAVES).flatMap(List::stream)));
    LEAVES.forEach(name -> assertUsesOnly(name, Stream.of(name, "shim")));
  }

  @Test
  void everyPackageIsOnTheMap() {
    String[] known = patterns(Stream.concat(MAY_USE.keySet().stream(), LEAVES.stream()));
    assertThat(PRODUCT).isNotEmpty();
    classes()
        .should()
        .resideInAnyPackage(known)
        .orShould()
        .resideInAPackage("dev.faro")
        .check(PRODUCT);
  }

  @Test
  void nothingLinksAgainstCeleborn() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.apache.celeborn..", "org.apache.spark.shuffle.celeborn..")
        .check(PRODUCT);
  }

  @Test
  void onlyItsBackendLinksAgainstUniffle() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.faro.backend.uniffle")
        .or()
        .haveSimpleName("UniffleBackend")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.apache.uniffle..")
        .check(PRODUCT);
  }

  @Test
  void backendsKnowNoSql() {
    noClasses()
        .that()
        .resideInAnyPackage("dev.faro.spi..", "dev.faro.backend..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.apache.spark.sql..")
        .allowEmptyShould(true)
        .check(PRODUCT);
  }

  private static void assertUsesOnly(String name, Stream<String> allowed) {
    DescribedPredicate<JavaClass> forbidden =
        JavaClass.Predicates.resideInAPackage("dev.faro..")
            .and(JavaClass.Predicates.resideOutsideOfPackages(patterns(allowed)));
    noClasses()
        .that()
        .resideInAPackage("dev.faro." + name + "..")
        .should()
        .dependOnClassesThat(forbidden)
        .allowEmptyShould(true)
        .check(PRODUCT);
  }

  private static String[] patterns(Stream<String> names) {
    return names.map(name -> "dev.faro." + name + "..").toArray(String[]::new);
  }
}
