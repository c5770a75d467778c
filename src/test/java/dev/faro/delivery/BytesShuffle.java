package dev.faro.delivery;

import dev.faro.delivery.read.ReadRange;
import dev.faro.delivery.write.MapDelivery;
import dev.faro.frame.ByteSource;
import dev.faro.frame.Payload;
import dev.faro.frame.PayloadKind;
import dev.faro.runtime.DriverRuntime;
import dev.faro.runtime.ExecutorRuntime;
import dev.faro.shim.Scala;
import dev.faro.shim.WriteProcessor;
import dev.faro.testing.faults.Fields;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import org.apache.spark.HashPartitioner;
import org.apache.spark.Partition;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.scheduler.MapStatus;
import scala.collection.Iterator;

/** An application that shuffles random bytes through delivery alone. It needs no Spark SQL. */
final class BytesShuffle {
  private static final int MAPS = 3;
  private static final int PARTITIONS = 4;

  /** It gets no frames. */
  private static final int EMPTY_PARTITION = 2;

  private BytesShuffle() {}

  /** Takes the backends, separated by commas, and then settings as {@code KEY=VALUE}. */
  public static void main(String[] arguments) {
    SparkConf conf =
        new SparkConf()
            .setMaster("local[2]")
            .setAppName("bytes")
            .set("spark.shuffle.manager", "dev.faro.FaroShuffleManager")
            .set("spark.ui.enabled", "false");
    Stream.of(arguments)
        .skip(1)
        .map(setting -> setting.split("=", 2))
        .forEach(pair -> conf.set(pair[0], pair[1]));
    try (JavaSparkContext spark = new JavaSparkContext(conf)) {
      for (String backend : arguments[0].split(",", -1)) {
        System.out.println(backend + " " + shuffle(spark, backend));
      }
    }
  }

  /** What a shuffle should give: each payload's map, partition and checksum, in order. */
  static List<String> expected() {
    return IntStream.range(0, MAPS)
        .boxed()
        .flatMap(
            map -> pieces(map).stream().map(piece -> describe(map, piece.partition, piece.bytes)))
        .sorted()
        .toList();
  }

  private static List<String> shuffle(JavaSparkContext spark, String backend) {
    DriverRuntime runtime = DriverRuntime.of(spark.sc()).orElseThrow();
    JavaPairRDD<Integer, Integer> empty = spark.parallelizePairs(List.of(), MAPS);
    DeliverySpec spec =
        runtime.newSpec(backend, empty.rdd(), PARTITIONS, DeliveryOptions.from(key -> null));
    var dependency =
        (ShuffleDependency<?, ?, ?>)
            empty.partitionBy(new HashPartitioner(PARTITIONS)).rdd().dependencies().head();
    // The constructor that takes one differs by Spark line.
    Fields.write(dependency, "shuffleWriterProcessor", new Writer(spec));
    runtime.register(dependency, spec);
    return JavaRDD.fromRDD(new Reader(dependency, spec), Scala.<String>tag(String.class))
        .collect()
        .stream()
        .sorted()
        .toList();
  }

  @SuppressWarnings("ArrayRecordComponent")
  private record Piece(int partition, byte[] bytes) {}

  /** Of many sizes, in no order of partitions, and half of them compressible. */
  private static List<Piece> pieces(int map) {
    Random random = new Random(map);
    List<Piece> pieces = new ArrayList<>();
    for (int i = 0; i < 12; i++) {
      byte[] bytes = new byte[random.nextInt(2 << random.nextInt(21))];
      random.nextBytes(bytes);
      Arrays.fill(bytes, 0, i % 2 * bytes.length / 2, (byte) i);
      pieces.add(
          new Piece((EMPTY_PARTITION + 1 + random.nextInt(PARTITIONS - 1)) % PARTITIONS, bytes));
    }
    return pieces;
  }

  private static String describe(int map, int partition, byte[] bytes) {
    CRC32 checksum = new CRC32();
    checksum.update(bytes);
    return "%d>%d:%x".formatted(map, partition, checksum.getValue());
  }

  private static final class Writer extends WriteProcessor {
    private final DeliverySpec spec;

    Writer(DeliverySpec spec) {
      this.spec = spec;
    }

    @Override
    protected MapStatus writeMap(
        Iterator<?> records, int shuffleId, int mapIndex, TaskContext task) {
      MapDelivery.Body body =
          sender -> {
            Payload payload = new Payload(PayloadKind.OPAQUE);
            for (Piece piece : pieces(mapIndex)) {
              payload.numbers().put(piece.bytes, 0, piece.bytes.length);
              sender.send(piece.partition, payload, 1, false);
            }
            return new MapDelivery.Content(0, 0);
          };
      try {
        return ExecutorRuntime.of(SparkEnv.get())
            .newDelivery(shuffleId, spec, mapIndex, task, task.taskMetrics().shuffleWriteMetrics())
            .run(body)
            .winner()
            .status();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private record Reducer(int index) implements Partition {}

  private static final class Reader extends RDD<String> {
    private final int shuffleId;
    private final DeliverySpec spec;

    Reader(ShuffleDependency<?, ?, ?> dependency, DeliverySpec spec) {
      super(dependency.rdd().context(), Scala.seq(List.of(dependency)), Scala.tag(String.class));
      this.shuffleId = dependency.shuffleId();
      this.spec = spec;
    }

    @Override
    public Partition[] getPartitions() {
      return IntStream.range(0, PARTITIONS).mapToObj(Reducer::new).toArray(Partition[]::new);
    }

    @Override
    public Iterator<String> compute(Partition reducer, TaskContext task) {
      List<String> received = new ArrayList<>();
      ReadRange range = new ReadRange(0, MAPS, reducer.index(), reducer.index() + 1);
      ExecutorRuntime.of(SparkEnv.get())
          .newReceiver(
              shuffleId, spec, range, task, task.taskMetrics().createTempShuffleReadMetrics())
          .receive(
              () -> false,
              frame -> {
                ByteSource in = frame.numbers();
                byte[] bytes =
                    Arrays.copyOfRange(in.bytes(), in.position(), in.position() + in.remaining());
                received.add(describe(frame.header().mapIndex(), reducer.index(), bytes));
              });
      return Scala.scalaIterator(received.iterator());
    }
  }
}
