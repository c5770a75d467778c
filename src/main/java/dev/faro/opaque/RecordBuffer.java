package dev.faro.opaque;

import dev.faro.delivery.DeliverySpec;
import dev.faro.delivery.write.BufferMemory;
import dev.faro.delivery.write.FrameSender;
import dev.faro.delivery.write.HeapShare;
import dev.faro.frame.ByteSink;
import dev.faro.frame.FrameHeader;
import dev.faro.frame.Payload;
import dev.faro.frame.PayloadKind;
import dev.faro.shim.Scala;
import dev.faro.shim.SparkWriting;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.TaskContext;
import org.apache.spark.serializer.SerializationStream;
import org.apache.spark.serializer.SerializerInstance;
import org.jspecify.annotations.Nullable;
import scala.Product2;
import scala.reflect.ClassTag;

/**
 * A map task's serialized records, by partition, until they make frames. Each frame deserializes
 * alone: it is a whole stream, or records of a serializer that allows them to be moved.
 */
final class RecordBuffer implements AutoCloseable {
  private static final ClassTag<Object> ANY = Scala.tag(Object.class);

  /** Passes a serializer's bytes to whichever sink is chosen. */
  private static final class Relay extends OutputStream {
    ByteSink target;

    Relay(ByteSink target) {
      this.target = target;
    }

    @Override
    public void write(int value) {
      target.putByte(value);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
      target.put(bytes, offset, length);
    }
  }

  /** One partition's next frame. */
  private static final class Bucket {
    final ByteSink bytes = new ByteSink();
    @Nullable SerializationStream stream;
    int records;
    long countedBytes;
  }

  private final ShuffleDependency<?, ?, ?> dependency;
  private final FrameSender sender;
  private final SparkEstimate estimate = new SparkEstimate();
  private final long maxFrameBytes;
  private final SerializerInstance serializer;
  private final ByteSink nothing = new ByteSink();
  private final Relay relay = new Relay(new ByteSink());
  private final @Nullable SerializationStream sharedStream;
  private final @Nullable Bucket[] buckets;
  private final BufferMemory memory;
  private long allocatedBytes;

  RecordBuffer(
      ShuffleDependency<?, ?, ?> dependency,
      DeliverySpec spec,
      FrameSender sender,
      TaskContext task,
      HeapShare heapShare) {
    this.dependency = dependency;
    this.sender = sender;
    this.maxFrameBytes = spec.options().maxFrameBytes();
    this.serializer = dependency.serializer().newInstance();
    this.sharedStream =
        dependency.serializer().supportsRelocationOfSerializedObjects()
            ? serializer.serializeStream(relay)
            : null;
    this.buckets = new Bucket[spec.partitions()];
    this.memory = new BufferMemory(task, heapShare, spec.options(), () -> empty(false));
  }

  void add(int partition, Product2<?, ?> record) throws IOException {
    memory.beginUse();
    Bucket bucket = buckets[partition];
    if (bucket == null) {
      bucket = new Bucket();
      buckets[partition] = bucket;
    } else if (bucket.records == FrameHeader.MAX_ROWS || bucket.bytes.length() >= maxFrameBytes) {
      send(partition, bucket, false);
    }
    serialize(record, bucket);
    SparkWriting.addToChecksum(dependency, partition, record);
    if (bucket.countedBytes != bucket.bytes.bytes().length) {
      account(bucket);
    }
    memory.endUse();
  }

  /** The partition gets no more records. */
  void end(int partition) throws IOException {
    memory.beginUse();
    drop(partition, true);
    memory.endUse();
  }

  void finish() throws IOException {
    memory.beginUse();
    empty(true);
  }

  @Override
  public void close() {
    memory.close();
    if (sharedStream != null) {
      sharedStream.close();
    }
  }

  private void serialize(Product2<?, ?> record, Bucket bucket) {
    if (sharedStream != null) {
      relay.target = bucket.bytes;
      sharedStream.writeKey(record._1(), ANY).writeValue(record._2(), ANY).flush();
    } else {
      if (bucket.stream == null) {
        bucket.stream = serializer.serializeStream(new Relay(bucket.bytes));
      }
      bucket.stream.writeKey(record._1(), ANY).writeValue(record._2(), ANY);
    }
    bucket.records++;
  }

  private void account(Bucket grown) throws IOException {
    allocatedBytes += grown.bytes.bytes().length - grown.countedBytes;
    grown.countedBytes = grown.bytes.bytes().length;
    boolean covered = memory.cover(allocatedBytes + sender.allocatedBytes());
    if (allocatedBytes >= memory.budget()
        || (!covered && allocatedBytes >= BufferMemory.MIN_BYTES)) {
      empty(false);
    }
  }

  private void empty(boolean last) throws IOException {
    for (int partition = 0; partition < buckets.length; partition++) {
      drop(partition, last);
    }
    memory.release();
  }

  long sparkBytes() {
    return estimate.bytes();
  }

  private void drop(int partition, boolean last) throws IOException {
    Bucket bucket = buckets[partition];
    if (bucket != null) {
      send(partition, bucket, last);
      buckets[partition] = null;
      allocatedBytes -= bucket.countedBytes;
    }
  }

  private void send(int partition, Bucket bucket, boolean last) throws IOException {
    if (bucket.stream != null) {
      bucket.stream.close();
      bucket.stream = null;
    }
    estimate.add(bucket.bytes, !sender.hasFrames(partition));
    sender.send(
        partition, new Payload(PayloadKind.OPAQUE, bucket.bytes, nothing), bucket.records, last);
    bucket.records = 0;
  }
}
