package dev.faro.config;

import static dev.faro.config.Setting.Scope.APPLICATION;
import static dev.faro.config.Setting.Scope.QUERY;

import dev.faro.config.Setting.Scope;
import dev.faro.config.Setting.Values;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Declares every {@code spark.faro.*} setting. The table in docs/configuration.md is generated from
 * these declarations.
 */
public final class Settings {
  public static final String PREFIX = "spark.faro.";
  public static final String AUTO = "auto";

  private static final List<Setting<?>> ALL = new ArrayList<>();

  public static final Setting<Boolean> ENABLED =
      declare(
          "enabled",
          "true",
          Parsers.flag(),
          QUERY,
          "Whether Faro writes SQL exchanges as columns. When false, they all go where `spark.faro.fallback` says.");

  public static final Setting<String> BACKEND =
      declare(
          "backend",
          AUTO,
          Parsers.name(
              "auto, local, celeborn, flight, uniffle, storage or the name of another backend"),
          QUERY,
          "Where map output is stored. `auto` chooses `celeborn` if `spark.celeborn.master.endpoints` is set, otherwise `storage` if `spark.faro.storage.path` is set, and otherwise `local`.");

  public static final Setting<Boolean> STRICT =
      declare(
          "strict",
          "false",
          Parsers.flag(),
          QUERY,
          "When true, a query fails, with the reason, if one of its shuffles would fall back to Spark or move to the local backend. `spark.faro.cost.maxColumns` is then ignored.");

  public static final Setting<Integer> MAX_COLUMNS =
      declare(
          "cost.maxColumns",
          "512",
          Parsers.integer(0, Integer.MAX_VALUE),
          QUERY,
          "An exchange with more columns than this, nested ones included, falls back to a shuffle of rows. The limit applies only to backends that store map output on executors, and not with `spark.faro.fallback=celeborn`.");

  public static final Setting<Codec> CODEC =
      declare(
          "compression.codec",
          AUTO,
          Parsers.choice(Codec.class),
          QUERY,
          "How map output is compressed. `zstd` gives fewer bytes than `lz4` for more CPU. `auto` chooses for each column: `zstd` where it is at least 15% smaller than `lz4`, and neither where the bytes are random.");

  public static final Setting<Integer> ZSTD_LEVEL =
      declare(
          "compression.zstd.level",
          "1",
          Parsers.integer(-7, 22),
          QUERY,
          "The compression level of the `zstd` codec.");

  public static final Setting<Encoding> ENCODING =
      declare(
          "frame.encoding",
          "packed",
          Parsers.choice(Encoding.class),
          QUERY,
          "How the columns in a frame are encoded. `packed` gives the fewest bytes. `arrow` writes a standard Arrow IPC record batch.");

  public static final Setting<Long> MAX_FRAME_SIZE =
      declare(
          "frame.maxSize",
          "4m",
          Parsers.size("1k", "256m"),
          QUERY,
          "The target for the most data in one frame, measured as Spark rows or as serialized records. A larger row gets a frame of its own, and a larger serialized record is split over several.");

  public static final Setting<Long> BUFFER_SIZE =
      declare(
          "write.bufferSize",
          "64m",
          Parsers.size("16k", "512m"),
          QUERY,
          "How much a map task buffers before it writes frames. The buffer is on-heap execution memory, and the task writes sooner when that is short. Unless this is set, an executor's buffers are also limited together to 8.3% of its heap beyond 300 MiB.");

  public static final Setting<Long> MAX_BYTES_IN_FLIGHT =
      declare(
          "write.maxBytesInFlight",
          "16m",
          Parsers.size("16k", "1g"),
          QUERY,
          "How many bytes a map task may have sent to a remote backend without an acknowledgement before it waits.");

  public static final Setting<Integer> BATCH_ROWS =
      declare(
          "read.batchRows",
          "4096",
          Parsers.integer(1, 1 << 20),
          QUERY,
          "A reduce task decodes frames into one batch until it has this many rows.");

  public static final Setting<Boolean> OPERATORS =
      declare(
          "operators.enabled",
          "true",
          Parsers.flag(),
          QUERY,
          "When false, Faro replaces exchanges and changes nothing else in the plan: it coalesces no map tasks, and adds none of [its other nodes](beside-the-exchange.md).");

  public static final Setting<MergeMode> MERGE_MAPS =
      declare(
          "mergeMaps",
          AUTO,
          Parsers.choice(MergeMode.class),
          QUERY,
          "When Faro coalesces the small input partitions of an exchange into fewer map tasks (`FaroMergeMaps`). `auto` does so when the number of map tasks times the number of reduce partitions is at least 40,000, and `always` has no such threshold.");

  public static final Setting<Long> SMALL_INPUT_SIZE =
      declare(
          "mergeMaps.smallInputSize",
          "32m",
          Parsers.size("1", "64g"),
          QUERY,
          "An input partition that reads at least this many bytes of files is not coalesced.");

  public static final Setting<Long> MAX_GROUP_SIZE =
      declare(
          "mergeMaps.maxGroupSize",
          "1g",
          Parsers.size("1", "64g"),
          QUERY,
          "The most bytes of files that one coalesced map task reads.");

  public static final Setting<Boolean> JOIN_FILTER =
      declare(
          "joinFilter.enabled",
          "true",
          Parsers.flag(),
          QUERY,
          "Whether Faro adds runtime filters (`FaroJoinFilter`) under AQE. A runtime filter drops, right after their scan, rows that cannot match in a shuffled join.");

  public static final Setting<Long> JOIN_FILTER_MIN_SCAN =
      declare(
          "joinFilter.minScanSize",
          "4m",
          Parsers.size("0", "1024g"),
          QUERY,
          "A scan that Spark estimates to be smaller than this does not wait for a runtime filter, unless its own keys filter a larger scan.");

  public static final Setting<Integer> JOIN_FILTER_MAX_KEYS =
      declare(
          "joinFilter.maxKeys",
          "4000000",
          Parsers.integer(1, 100_000_000),
          QUERY,
          "No runtime filter is built from a join side with more distinct keys than this. A filter takes two to four bytes for each key.");

  public static final Setting<Duration> JOIN_FILTER_MAX_WAIT =
      declare(
          "joinFilter.maxWait",
          "5min",
          Parsers.duration("0s", "1d"),
          QUERY,
          "How long a stage waits for the keys of the join's other side before it starts without a runtime filter.");

  public static final Setting<Boolean> ADAPTIVE_COMBINE =
      declare(
          "adaptiveCombine.enabled",
          "true",
          Parsers.flag(),
          QUERY,
          "Whether a map task bypasses its partial aggregate or its `FaroTopK` when that does not reduce the number of rows.");

  public static final Setting<Integer> COMBINE_TRIAL_ROWS =
      declare(
          "adaptiveCombine.trialRows",
          "100000",
          Parsers.integer(1, Integer.MAX_VALUE),
          QUERY,
          "A map task checks whether its partial aggregate reduces the rows each time it has read this many more.");

  public static final Setting<Boolean> BATCH_SELECT =
      declare(
          "batchSelect.enabled",
          "true",
          Parsers.flag(),
          QUERY,
          "Whether an exchange reads a scan's columnar batches directly (`FaroSelect`) when the plan between them only selects columns and drops null keys.");

  public static final Setting<Boolean> COLUMN_JOIN =
      declare(
          "columnJoin.enabled",
          "true",
          Parsers.flag(),
          QUERY,
          "Whether Faro replaces a sort-merge join of its own sorts by one that matches key columns (`FaroSortMergeJoin`).");

  public static final Setting<Boolean> COLUMN_PROJECT =
      declare(
          "columnProject.enabled",
          "true",
          Parsers.flag(),
          QUERY,
          "Whether a projection beside one of Faro's operators passes its plain columns on without building rows (`FaroProject`).");

  public static final Setting<Boolean> SHUFFLE_VALUES =
      declare(
          "shuffleCollectedValues.enabled",
          "true",
          Parsers.flag(),
          QUERY,
          "Whether `collect_list` and `collect_set` shuffle their values as columns and group them once, after the exchange.");

  public static final Setting<Boolean> KEY_SAMPLING =
      declare(
          "keySampling.enabled",
          "true",
          Parsers.flag(),
          QUERY,
          "Whether the job that samples the bounds of a range exchange reads only the columns of its keys.");

  public static final Setting<Boolean> UNSORTED_ROUND_ROBIN =
      declare(
          "unsortedRoundRobin.enabled",
          "true",
          Parsers.flag(),
          QUERY,
          "Whether `repartition(n)` skips Spark's sort where every attempt of a task gets its rows in the same order.");

  public static final Setting<Boolean> COMET_TRUSTS_TEXT =
      declare(
          "comet.assumeValidText",
          "false",
          Parsers.flag(),
          QUERY,
          "Lets Comet read an exchange with strings that Spark has scanned or made from bytes. Comet replaces bytes that are not valid UTF-8, which Spark keeps, so set this only if all strings are valid.");

  public static final Setting<Boolean> COLUMN_SORT =
      declare(
          "columnSort.enabled",
          "true",
          Parsers.flag(),
          QUERY,
          "Whether Faro replaces Spark's sort after an exchange with `FaroSort`, which sorts the data as columns.");

  public static final Setting<Boolean> TOP_K =
      declare(
          "topK.enabled",
          "true",
          Parsers.flag(),
          QUERY,
          "Whether Faro replaces the sorts and limits of a bound on `row_number`, `rank` or `dense_rank` with `FaroTopK`, which copies only the rows that it keeps.");

  public static final Setting<Boolean> COLUMN_SORT_AGGREGATE =
      declare(
          "columnSortAggregate.enabled",
          "true",
          Parsers.flag(),
          QUERY,
          "Whether Faro replaces Spark's sort aggregate, as of `dropDuplicates` or `max_by` of strings, with `FaroSortAggregate`, which works on columns.");

  public static final Setting<Boolean> COLUMN_AGGREGATE =
      declare(
          "columnAggregate.enabled",
          "true",
          Parsers.flag(),
          QUERY,
          "Whether Faro replaces Spark's final hash aggregate after an exchange with `FaroHashAggregate`, which reads the data as columns.");

  public static final Setting<Integer> MAX_GROUPS =
      declare(
          "columnAggregate.maxGroups",
          "100000000",
          Parsers.integer(1, 1 << 28),
          QUERY,
          "The hash table of `FaroHashAggregate` stops growing at this many groups, or distinct strings in their keys. The task then spills, as it does when memory is short.");

  public static final Setting<Duration> PROBE_TIMEOUT =
      declare(
          "backend.probeTimeout",
          "5s",
          Parsers.duration("10ms", "10min"),
          APPLICATION,
          "How long the driver waits for a remote backend to answer whether it can take a shuffle.");

  public static final Setting<Duration> FAILOVER_TIMEOUT =
      declare(
          "backend.failoverTimeout",
          "2min",
          Parsers.duration("0s", "1h"),
          APPLICATION,
          "How much longer than `spark.faro.backend.probeTimeout` the driver waits if several masters or coordinators are listed and one of them is up. This gives the client time to find it, and the service time to elect a leader.");

  public static final Setting<Duration> RECHECK_INTERVAL =
      declare(
          "backend.recheckInterval",
          "30s",
          Parsers.duration("0s", "1h"),
          APPLICATION,
          "How long the driver remembers that a remote backend was unavailable.");

  public static final Setting<Fallback> FALLBACK =
      declare(
          "fallback",
          "sort",
          Parsers.choice(Fallback.class),
          APPLICATION,
          "Where the shuffles go that Faro does not write as columns. `sort` is Spark's sort shuffle. `backend` stores their serialized records in Faro's backend, as opaque frames. `celeborn` is Celeborn's own shuffle manager. Unless this is `sort`, a shuffle fails rather than move to local disk when its service is unavailable.");

  public static final Setting<List<String>> BLOCK_FETCHERS =
      declare(
          "fallback.blockFetchers",
          "org.apache.spark.sql.delta.perf.DeltaOptimizedWriterExec",
          Parsers.list("class names, separated by commas"),
          APPLICATION,
          "Classes that fetch shuffle blocks without the shuffle manager, and so cannot read opaque frames. With `spark.faro.fallback=backend`, the shuffles that they create stay on the sort shuffle.");

  public static final Setting<Boolean> UNAUTHENTICATED_SERVICE =
      declare(
          "backend.allowUnauthenticated",
          "false",
          Parsers.flag(),
          APPLICATION,
          "Lets Faro use a Celeborn or Uniffle cluster that does not authenticate, although `spark.authenticate` is on. Map output is then encrypted, so others can delete it or disturb the job, but cannot read or forge it.");

  public static final Setting<String> CELEBORN_DRIVER_HOST =
      declare(
          "celeborn.driverHost",
          "",
          Parsers.text("a host name or an address"),
          APPLICATION,
          "The host at which executors reach Celeborn's client on the driver. Set it if the driver"
              + " is behind address translation, and forward the port that"
              + " `spark.celeborn.client.shuffle.manager.port` names. When empty, it is the address"
              + " that the client binds.");

  public static final Setting<List<String>> CELEBORN_JARS =
      declare(
          "celeborn.jars",
          "",
          Parsers.list("jars or directories, separated by commas"),
          APPLICATION,
          "A Celeborn client and its Scala library, to load apart from Spark's classes. This lets"
              + " Spark 4 use a client built for Scala 2.12. Each entry is looked for as given, then"
              + " by name in the working directory and among the files shipped with `--files`."
              + " When empty, the client comes from the class path.");

  public static final Setting<String> STORAGE_PATH =
      declare(
          "storage.path",
          "",
          Parsers.text("a Hadoop `FileSystem` URI"),
          APPLICATION,
          "The folder of the `storage` backend, such as `s3a://bucket/shuffle`. Applications may share it.");

  public static final Setting<MergeMode> STORAGE_MERGE =
      declare(
          "storage.merge",
          AUTO,
          Parsers.choice(MergeMode.class),
          APPLICATION,
          "When the objects of map tasks are compacted before they are read. Only objects with under 256 KiB for an average reduce task are compacted. `auto` does so when there are at least 32 of them and reading them would take at least 10,000 requests, and `always` has no such thresholds.");

  public static final Setting<Duration> STORAGE_TIMEOUT =
      declare(
          "storage.timeout",
          "10min",
          Parsers.duration("1s", "1d"),
          APPLICATION,
          "How long a request that is throttled, slow or failing is retried before its task fails, and how long a write may make no progress.");

  public static final Setting<Duration> STORAGE_LEASE =
      declare(
          "storage.leaseTime",
          "1h",
          Parsers.duration("10s", "30d"),
          APPLICATION,
          "How long after this driver last renewed its lease another application may delete its objects.");

  public static final Setting<Integer> FLIGHT_PORT =
      declare(
          "flight.port",
          "0",
          Parsers.port(),
          APPLICATION,
          "The first port that an executor's Flight server tries. It then tries as many further ports as `spark.port.maxRetries` allows. With 0 it takes any free port.");

  public static final Setting<Boolean> PIPELINED =
      declare(
          "pipelined.enabled",
          "true",
          Parsers.flag(),
          APPLICATION,
          "On Spark 4.3, whether Faro carries the pipelined shuffles of Real-Time Mode. It does not if"
              + " `spark.shuffle.manager.incremental` names another manager.");

  public static final Setting<Long> PIPELINED_BYTES_IN_FLIGHT =
      declare(
          "pipelined.maxBytesInFlight",
          "1m",
          Parsers.size("1k", "1g"),
          QUERY,
          "How many bytes a producer task of a pipelined shuffle buffers for its consumers before it waits. A larger value absorbs longer pauses of the consumers, and adds latency when they cannot keep up.");

  public static final Setting<Integer> RETAINED_EXCHANGES =
      declare(
          "ui.retainedExchanges",
          "1000",
          Parsers.integer(1, 100_000),
          APPLICATION,
          "How many of the latest exchanges the Faro tab keeps. Its totals count them all. A History"
              + " Server reads this from its own settings.");

  private Settings() {}

  public static List<Setting<?>> all() {
    return List.copyOf(ALL);
  }

  private static <T> Setting<T> declare(
      String name, String defaultText, Values<T> values, Scope scope, String description) {
    Setting<T> setting = new Setting<>(PREFIX + name, defaultText, values, scope, description);
    ALL.add(setting);
    return setting;
  }
}
