package dev.faro.tools.race;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.faro.testing.Answer;
import dev.faro.testing.Directories;
import dev.faro.testing.FinalPlan;
import dev.faro.testing.RowDigest;
import dev.faro.testing.SqlCases.SqlCase;
import dev.faro.testing.cluster.Jars;
import dev.faro.testing.cluster.SparkHome;
import dev.faro.tools.LocalSpark;
import dev.faro.tools.Tool;
import dev.faro.tools.ToolException;
import dev.faro.tools.Workspace;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Drives a contender in a JVM of its own, so that no compiled code or heap is shared. */
public final class ContenderProcess implements AutoCloseable {
  public static final List<String> JVM_OPTIONS =
      List.of("-Xms2g", "-Xmx4g", "-XX:+UnlockDiagnosticVMOptions", "-XX:+DebugNonSafepoints");

  /** The setting for further jars, which this class reads as {@code spark-submit} would. */
  public static final String EXTRA_CLASS_PATH = "spark.driver.extraClassPath";

  private static final int EXIT_TIMEOUT_SECONDS = 30;

  private final Contender contender;
  private final int executors;
  private final Path log;
  private final Path scratch;
  private final Process process;
  private final Writer requests;
  private final BufferedReader replies;
  private String queryName;

  public ContenderProcess(Tool tool, Contender contender) throws IOException {
    this(tool, contender, 0);
  }

  /** With executors, tasks run in so many further JVMs. */
  public ContenderProcess(Tool tool, Contender contender, int executors) throws IOException {
    this(tool, contender, executors, JVM_OPTIONS);
  }

  public ContenderProcess(Tool tool, Contender contender, int executors, List<String> jvmOptions)
      throws IOException {
    this.contender = contender;
    this.executors = executors;
    log = Workspace.log(tool.name() + "-" + contender.name());
    Files.createDirectories(log.getParent());
    Files.deleteIfExists(log);
    scratch = Workspace.newScratchDirectory(contender.name());
    ProcessBuilder builder =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "@" + Workspace.ROOT.resolve("src/test/resources/spark-jvm.args"),
                "-Dfaro.log.file=" + log,
                "-Djava.io.tmpdir=" + scratch)
            .redirectError(ProcessBuilder.Redirect.appendTo(log.toFile()));
    builder.command().addAll(jvmOptions);
    builder.command().add(ContenderMain.class.getName());
    builder.environment().put("CLASSPATH", classPath());
    if (executors > 0) {
      builder
          .environment()
          .put("SPARK_HOME", createSparkHome(builder.environment().get("CLASSPATH")));
      builder.environment().put("SPARK_SCALA_VERSION", SparkHome.scalaBinaryVersion());
    }
    process = builder.start();
    requests = process.outputWriter(UTF_8);
    replies = process.inputReader(UTF_8);
    tool.closeOnExit(this);
  }

  public Contender contender() {
    return contender;
  }

  /** Starts Spark, and returns a warning for each table that it could not read. */
  public List<String> start(Map<String, String> tables, Optional<Path> profileDirectory) {
    String profileFile =
        profileDirectory.map(dir -> dir.resolve(contender.name() + ".jfr").toString()).orElse("");
    Map<String, String> settings = new HashMap<>(contender.settings());
    settings.put("spark.master", LocalSpark.master(executors));
    if (executors > 0) {
      settings.put("spark.executor.memory", LocalSpark.EXECUTOR_MEGABYTES + "m");
      settings.put("spark.executor.extraJavaOptions", "-Xms" + LocalSpark.EXECUTOR_MEGABYTES + "m");
    }
    var request = new Protocol.Start(settings, tables, scratch.toString(), profileFile);
    return call(request, Protocol.Ready.class).warnings();
  }

  public void prepare(SqlCase query) {
    queryName = query.name();
    Optional<TableWrite> write = TableWrite.of(query);
    call(
        write.isPresent()
            ? new Protocol.PrepareWrite(write.get())
            : new Protocol.Prepare(
                query.setup(), query.query(), RddOperation.of(query).orElse(null)),
        Protocol.Ready.class);
  }

  public Protocol.Timed time() {
    return call(new Protocol.Run(Protocol.Sink.NOOP), Protocol.Timed.class);
  }

  AnswerCheck.Side answer() {
    Answer answer =
        call(new Protocol.Run(Protocol.Sink.CHECKSUM), Protocol.Answered.class).answer();
    return new AnswerCheck.Side(contender.name(), answer, this::rows);
  }

  /** Keeps the rows, because a second run may rightly give others. */
  AnswerCheck.Side collectedAnswer() {
    return AnswerCheck.Side.of(contender.name(), rows());
  }

  Ranking ranking(int length) {
    return call(new Protocol.Rank(length), Protocol.Ranked.class).ranking();
  }

  public void requireCarried(FinalPlan plan) {
    contender.requireCarried(queryName, plan, log.toString());
  }

  @Override
  public void close() throws IOException {
    try {
      requests.close();
    } finally {
      awaitExit();
      Directories.deleteTree(scratch);
    }
  }

  private String classPath() {
    String own = System.getProperty("java.class.path");
    String extra = contender.settings().get(EXTRA_CLASS_PATH);
    return extra == null ? own : own + File.pathSeparator + extra;
  }

  private List<RowDigest> rows() {
    return call(new Protocol.Run(Protocol.Sink.ROWS), Protocol.Collected.class).rows();
  }

  private String createSparkHome(String classPath) throws IOException {
    Path home = scratch.resolve("spark");
    SparkHome.create(home, Jars.on(classPath));
    Jars.packTestClasses(home.resolve("jars"));
    return home.toString();
  }

  private void awaitExit() {
    try {
      if (!process.waitFor(EXIT_TIMEOUT_SECONDS, TimeUnit.SECONDS)) {
        process.destroyForcibly().waitFor();
      }
    } catch (InterruptedException e) {
      process.destroyForcibly();
      Thread.currentThread().interrupt();
    }
  }

  private <T extends Protocol.Reply> T call(Protocol.Request request, Class<T> expected) {
    Protocol.Reply reply;
    try {
      requests.write(Protocol.JSON.writeValueAsString(request) + "\n");
      requests.flush();
      reply = readReply();
    } catch (IOException e) {
      reply = new Protocol.Failed(ToolException.firstLine(e), false);
    }
    if (!(reply instanceof Protocol.Failed failure)) {
      return expected.cast(reply);
    }
    if (failure.isBadSql() && request instanceof Protocol.Prepare) {
      throw ToolException.badInput(
          "Spark rejected %s: %s; correct the SQL, whose last statement must be a query"
              .formatted(queryName, failure.cause()));
    }
    throw ToolException.failed(
        "%s failed: %s; see %s".formatted(contender.name(), failure.cause(), log));
  }

  private Protocol.Reply readReply() throws IOException {
    for (String line = replies.readLine(); line != null; line = replies.readLine()) {
      if (line.startsWith(Protocol.REPLY_PREFIX)) {
        String json = line.substring(Protocol.REPLY_PREFIX.length());
        return Protocol.JSON.readValue(json, Protocol.Reply.class);
      }
      System.err.println(contender.name() + ": " + line);
    }
    return new Protocol.Failed("its JVM exited", false);
  }
}
