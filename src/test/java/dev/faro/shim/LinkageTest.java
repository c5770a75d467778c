package dev.faro.shim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.FaroShuffleManager;
import dev.faro.testing.cluster.Jars;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.execution.ShufflePartitionSpec;
import org.apache.spark.sql.execution.ShuffledRowRDD;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.xbean.asm9.ClassReader;
import org.apache.xbean.asm9.Opcodes;
import org.apache.xbean.asm9.Type;
import org.apache.xbean.asm9.tree.AbstractInsnNode;
import org.apache.xbean.asm9.tree.ClassNode;
import org.apache.xbean.asm9.tree.FieldInsnNode;
import org.apache.xbean.asm9.tree.MethodInsnNode;
import org.apache.xbean.asm9.tree.TypeInsnNode;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Tests that Faro's classes link against the running Spark, since a jar is built against one patch
 * release and may run on another.
 */
@Tag("every-line")
@Tag("oldest-patch")
class LinkageTest {
  private static List<ClassNode> faro;
  private static List<ClassNode> spark;

  @BeforeAll
  static void read() throws IOException {
    faro = classesBelow(Jars.holding(FaroShuffleManager.class));
    try (FileSystem jar = FileSystems.newFileSystem(Jars.holding(SparkPlan.class))) {
      spark = classesBelow(jar.getPath("org"));
    }
  }

  @AfterAll
  static void forget() {
    faro = null;
    spark = null;
  }

  @Test
  void everyMemberOfSparkThatFaroUsesExists() {
    Set<String> used = new TreeSet<>();
    Set<String> missing = new TreeSet<>();
    for (AbstractInsnNode step : faro.stream().flatMap(LinkageTest::steps).toList()) {
      if (step instanceof MethodInsnNode call) {
        check(call.owner, call.name + call.desc, used, missing);
      } else if (step instanceof FieldInsnNode access) {
        check(access.owner, access.name + access.desc, used, missing);
      }
    }

    assertThat(used).hasSizeGreaterThan(300);
    assertThat(missing).isEmpty();
  }

  @Test
  void faroImplementsEveryMethodThatSparkLeavesAbstract() {
    List<Method> lacking = new ArrayList<>();
    for (ClassNode node : faro) {
      if ((node.access & Opcodes.ACC_ABSTRACT) == 0) {
        Stream.of(load(node.name).getMethods())
            .filter(method -> Modifier.isAbstract(method.getModifiers()))
            // Only a trait's own equals calls this, and a record overrides that.
            .filter(method -> !method.getName().endsWith("$$super$equals"))
            .forEach(lacking::add);
      }
    }

    assertThat(lacking).isEmpty();
  }

  /** Faro's node is a {@code ShuffleExchangeExec}, but its RDD is no {@code ShuffledRowRDD}. */
  @Test
  void sparkNeverAsksForItsOwnShuffledRdd() {
    assertThat(thatAskFor(ShuffleExchangeExec.class))
        .anyMatch(name -> name.endsWith("/EnsureRequirements"));
    assertThat(thatAskFor(ShuffledRowRDD.class)).isEmpty();
  }

  @Test
  void aqeHasFourKindsOfRead() {
    assertThat(thatExtend(ShufflePartitionSpec.class))
        .containsExactlyInAnyOrder(
            "CoalescedPartitionSpec",
            "PartialReducerPartitionSpec",
            "PartialMapperPartitionSpec",
            "CoalescedMapperPartitionSpec");
  }

  private static List<String> thatExtend(Class<?> trait) {
    return spark.stream()
        .filter(node -> node.interfaces.contains(Type.getInternalName(trait)))
        .map(node -> load(node.name).getSimpleName())
        .toList();
  }

  private static List<String> thatAskFor(Class<?> type) {
    String name = Type.getInternalName(type);
    return spark.stream()
        .filter(
            node ->
                steps(node)
                    .anyMatch(
                        step ->
                            step instanceof TypeInsnNode test
                                && test.getOpcode() != Opcodes.NEW
                                && test.desc.equals(name)))
        .map(node -> node.name)
        .toList();
  }

  private static void check(String owner, String member, Set<String> used, Set<String> missing) {
    // Faro's own classes inherit members from Spark's.
    boolean mayBeSparks =
        owner.startsWith("org/apache/spark/") || owner.startsWith("scala/") || isFaros(owner);
    if (mayBeSparks
        && used.add(owner + "." + member)
        && members(load(owner)).noneMatch(member::equals)) {
      missing.add(owner + "." + member);
    }
  }

  private static Stream<String> members(Class<?> type) {
    Stream<Class<?>> parents =
        Stream.concat(Stream.ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()));
    return Stream.of(
            Stream.of(type.getDeclaredMethods())
                .map(method -> method.getName() + Type.getMethodDescriptor(method)),
            Stream.of(type.getDeclaredConstructors())
                .map(made -> "<init>" + Type.getConstructorDescriptor(made)),
            Stream.of(type.getDeclaredFields())
                .map(field -> field.getName() + Type.getDescriptor(field.getType())),
            parents.flatMap(LinkageTest::members).filter(member -> !member.startsWith("<init>")))
        .flatMap(Function.identity());
  }

  private static boolean isFaros(String name) {
    return name.startsWith("dev/faro/") && !name.startsWith("dev/faro/shaded/");
  }

  private static Stream<AbstractInsnNode> steps(ClassNode node) {
    return node.methods.stream().flatMap(method -> Stream.of(method.instructions.toArray()));
  }

  private static Class<?> load(String name) {
    try {
      return Class.forName(name.replace('/', '.'), false, LinkageTest.class.getClassLoader());
    } catch (ClassNotFoundException e) {
      throw new AssertionError(e);
    }
  }

  private static List<ClassNode> classesBelow(Path root) throws IOException {
    List<ClassNode> classes = new ArrayList<>();
    try (Stream<Path> files = Files.walk(root)) {
      for (Path file : files.toList()) {
        if (file.toString().endsWith(".class") && !file.toString().contains("/dev/faro/shaded/")) {
          ClassNode node = new ClassNode();
          new ClassReader(Files.readAllBytes(file))
              .accept(node, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
          classes.add(node);
        }
      }
    }
    return classes;
  }
}
