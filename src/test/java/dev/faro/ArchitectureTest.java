package dev.faro;

import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.faro.testing.cluster.Jars;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Keeps the package map of docs/architecture.md true. */
@Tag("comet")
class ArchitectureTest {
  /** Every package may use these. */
  private static final List<String> LEAVES = List.of("config", "shim", "util");

  /** The packages that know only bytes. */
  private static final String BYTE_LAYER =
      "memory spi frame transport backend.* delivery.* runtime opaque config shim util";

  /** A package, then what it may use. {@code x.*} is {@code x} and the packages below it. */
  private static final String ARROWS =
      """
      memory:
      spi:
      frame: shaded.*
      transport: shaded.*
      backend.common: spi
      backend.local: spi backend.common
      backend.flight: spi backend.common transport
      backend.celeborn: spi backend.common backend.celeborn.client
      backend.celeborn.client: spi backend.celeborn
      backend.uniffle: spi backend.common
      backend.storage: memory spi backend.common shaded.*
      delivery: spi frame
      delivery.driver: spi delivery
      delivery.commit: spi delivery delivery.driver
      delivery.write: memory spi frame delivery
      delivery.read: memory spi frame delivery
      runtime: spi frame delivery.* shaded.*
      opaque: frame delivery.* runtime
      shim.sql:
      column: memory shim.sql
      encoding.common: frame column
      encoding.packed: frame column encoding.common
      encoding.arrow: frame column encoding.common shim.sql shaded.*
      encoding: frame column encoding.*
      partition: column operator.key shim.sql
      metrics: spi delivery
      exchange: delivery metrics
      exchange.write: exchange runtime delivery delivery.write frame encoding.* partition column operator
      operator: column
      operator.key: column
      operator.hash: column memory operator.key
      operator.spill: column encoding frame memory operator
      operator.sort: column memory operator operator.key operator.spill
      operator.aggregate: column memory operator operator.hash operator.key operator.sort operator.spill
      operator.join: column operator operator.key operator.spill
      operator.topk: column operator.key operator.sort
      exchange.read: exchange runtime delivery delivery.read frame encoding.* column operator
      sql.plan: shaded.*
      sql.safety: sql.plan operator.key partition
      sql.coalesce: sql.plan sql.safety
      sql.partialaggregate: sql.plan sql.safety exchange.write operator.* column shim.sql
      sql.runtimefilter: sql.plan sql.safety memory metrics shaded.*
      sql.select: sql.plan column
      sql.operator: sql.plan exchange operator operator.spill column comet
      sql.project: sql.plan sql.safety sql.operator operator column shim.sql
      sql.join: sql.plan sql.operator operator.* column shim.sql
      sql.sort: sql.plan sql.safety sql.operator sql.project operator.* column comet shim.sql
      sql.topk: sql.plan sql.operator sql.sort sql.partialaggregate operator.*
      sql.aggregate: sql.plan sql.safety sql.operator sql.sort sql.partialaggregate operator.* column comet shim.sql
      sql.exchange: sql.plan sql.safety sql.operator sql.partialaggregate sql.runtimefilter spi runtime delivery exchange.* partition column metrics shim.sql shaded.*
      sql: sql.* comet
      api: spi runtime delivery sql.plan sql.exchange exchange.* column shim.sql
      comet: api sql.plan sql.exchange column encoding.arrow
      pipelined: runtime delivery frame transport encoding column sql.plan metrics
      report: spi metrics
      ui: spi metrics report
      cli: report ui comet spi backend.storage runtime delivery opaque
      config:
      shim:
      util:
      """;

  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(location -> !location.contains("/dev/faro/shaded/"))
          .importPath(Jars.holding(FaroShuffleManager.class).resolve("dev"));

  @Test
  void packagesUseOnlyThoseBelowThem() {
    for (String arrow : ARROWS.lines().toList()) {
      String[] allowed = packages(arrow.replace(":", "") + " " + String.join(" ", LEAVES));
      noClasses()
          .that()
          .resideInAPackage(allowed[0])
          .should()
          .dependOnClassesThat(resideInAPackage("dev.faro..").and(resideOutsideOfPackages(allowed)))
          .allowEmptyShould(arrow.startsWith("pipelined"))
          .check(PRODUCT);
    }
  }

  @Test
  void everyPackageIsOnTheMap() {
    classes()
        .should()
        .resideInAnyPackage(packages(ARROWS.replaceAll(":.*", "")))
        .orShould()
        .resideInAPackage("dev.faro")
        .check(PRODUCT);
  }

  /** These packages use only one another, so what none of them names is out of their reach. */
  @Test
  void theByteLayerReachesNoColumnAndNoSql() {
    String[] layer = packages(BYTE_LAYER);
    noClasses()
        .that()
        .resideInAnyPackage(layer)
        .should()
        .dependOnClassesThat(
            resideInAnyPackage("dev.faro..", "org.apache.spark.sql..")
                .and(resideOutsideOfPackages(layer))
                .and(resideOutsideOfPackages("dev.faro.shaded..")))
        .check(PRODUCT);
  }

  @Test
  void rulesStartNothing() {
    noClasses()
        .that()
        .areAssignableTo(Rule.class)
        .or()
        .resideInAnyPackage("dev.faro.sql.plan", "dev.faro.sql.safety")
        .should()
        .callMethodWhere(
            target(
                nameMatching("register|newSpec|outage|start(Driver|Executor)|execute(Columnar)?")))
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
  void onlyItsBridgeLinksAgainstComet() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.faro.comet")
        .or()
        .haveSimpleName("Comet")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.apache.comet..", "org.apache.spark.sql.comet..")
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

  private static String[] packages(String names) {
    return Stream.of(names.trim().split("\\s+"))
        .map(name -> "dev.faro." + name.replace(".*", ".."))
        .toArray(String[]::new);
  }
}
