package dev.faro.api;

import dev.faro.testing.faults.Query;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** Writes and reads shuffles as a native engine would, through direct buffers. */
final class ArrowBytes {
  private ArrowBytes() {}

  static ArrowShuffle shuffleOf(Dataset<Row> repartitioned) {
    return ArrowShuffle.of(new Query(repartitioned).exchange()).orElseThrow();
  }

  /** The stream of each partition. */
  static List<byte[]> streams(ArrowShuffle shuffle) {
    return shuffle.streams().toJavaRDD().map(ArrowBytes::readAll).collect();
  }

  static byte[] readAll(ArrowStream stream) throws IOException {
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    ByteBuffer buffer = ByteBuffer.allocateDirect(1000);
    while (stream.read(buffer.clear()) >= 0) {
      byte[] bytes = new byte[buffer.flip().remaining()];
      buffer.get(bytes);
      all.write(bytes);
    }
    return all.toByteArray();
  }

  static ByteBuffer direct(byte[] bytes) {
    return ByteBuffer.allocateDirect(bytes.length + 3).position(3).put(bytes).position(3);
  }

  static RDD<Integer> maps(SparkSession session, int count) {
    JavaRDD<Integer> numbers =
        JavaSparkContext.fromSparkContext(session.sparkContext())
            .parallelize(IntStream.range(0, count).boxed().toList(), count);
    SparkSession.setActiveSession(session);
    return numbers.rdd();
  }

  /** A shuffle in which map {@code n} pushes stream {@code n} to partition {@code n}. */
  static ArrowShuffle push(SparkSession session, StructType schema, List<byte[]> streams) {
    List<byte[]> shipped = List.copyOf(streams);
    return ArrowShuffle.write(
        maps(session, shipped.size()),
        schema,
        shipped.size(),
        (input, pusher) -> {
          int map = input.next();
          pusher.push(map, direct(shipped.get(map)));
        });
  }
}
