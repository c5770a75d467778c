package dev.faro.opaque;

import dev.faro.delivery.DeliverySpec;
import dev.faro.delivery.write.BufferMemory;
import dev.faro.delivery.write.FrameSender;
import dev.faro.delivery.write.HeapShare;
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
 * Serializes a map task's records with the shuffle's own serializer, buffers them by reduce
 * partition, and sends each partition's bytes to the backend in frames, which are compressed and
 * checksummed pieces of a shuffle block.
 *
 * <p>A frame can be deserialized by itself: it holds a whole serialization stream, or records of a
 * serializer that supports relocation. The exception is a record larger than {@code
 * spark.faro.frame.maxSize}, which is sent in fragments while it is being serialized, so that the
 * heap never holds a second copy of it.
 */
final class RecordBuffer implements AutoCloseable {
  /** With room for a header and for compression, a fragment still fits an array of 256 KiB. */
  static final int MAX_FRAGMENT_BYTES = 240 << 10;

  private static final ClassTag<Object> ANY = Scala.tag(Object.class);

  /** Passes the bytes of a stream that all partitions share to the current record's partition. */
  private static final class Relay extends OutputStream {
    OutputStream target = nullOutputStream();

    @Override
    public void write(int value) throws IOException {
      target.write(value);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      target.write(bytes, offset, length);
    }
  }

  /** Collects the bytes of one partition's next frame. */
  private final class Bucket extends OutputStream {
    final int partition;
    final PagedBytes bytes = new PagedBytes();
    @Nullable SerializationStream stream;
    int records;
    long countedBytes;

    /** The length at which the record that is being serialized must leave in fragments. */
    int fragmentEnd;

    boolean hasSentFragment;

    Bucket(int partition) {
      this.partition = partition;
    }

    @Override
    public void write(int value) {
      if (bytes.length() == fragmentEnd) {
        sendFragments(this);
      }
      bytes.put(value);
    }

    @Override
    public void write(byte[] source, int offset, int length) {
      int copied = 0;
      while (length - copied > fragmentEnd - bytes.length()) {
        int step = fragmentEnd - bytes.length();
        bytes.put(source, offset + copied, step);
        copied += step;
        sendFragments(this);
      }
      bytes.put(source, offset + copied, length - copied);
    }
  }

  private final ShuffleDependency<?, ?, ?> dependency;
  private final FrameSender sender;
  private final SortShuffleSizeEstimate estimate = new SortShuffleSizeEstimate();
  private final int maxFrameBytes;
  private final int fragmentBytes;
  private final SerializerInstance serializer;
  private final Payload payload = new Payload(PayloadKind.OPAQUE);
  private final Relay relay = new Relay();
  private final @Nullable SerializationStream sharedStream;
  private final @Nullable Bucket[] buckets;
  private final BufferMemory memory;
  private long allocatedBytes;
  private @Nullable Throwable fragmentFailure;

  RecordBuffer(
      ShuffleDependency<?, ?, ?> dependency,
      DeliverySpec spec,
      FrameSender sender,
      TaskContext task,
      HeapShare heapShare) {
    this.dependency = dependency;
    this.sender = sender;
    this.maxFrameBytes = Math.toIntExact(spec.options().maxFrameBytes());
    this.fragmentBytes = Math.min(maxFrameBytes, MAX_FRAGMENT_BYTES);
    this.serializer = dependency.serializer().newInstance();
    this.sharedStream =
        dependency.serializer().supportsRelocationOfSerializedObjects()
            ? serializer.serializeStream(relay)
            : null;
    this.buckets = new Bucket[spec.partitions()];
    this.memory = new BufferMemory(task, heapShare, spec.options(), () -> flushAll(false));
  }

  void add(int partition, Product2<?, ?> record) throws IOException {
    memory.beginUse();
    Bucket bucket = buckets[partition];
    if (bucket == null) {
      bucket = new Bucket(partition);
      buckets[partition] = bucket;
    } else if (bucket.records == FrameHeader.MAX_ROWS || bucket.bytes.length() >= maxFrameBytes) {
      sendRecords(bucket, false);
    }
    serialize(record, bucket);
    SparkWriting.addToChecksum(dependency, partition, record);
    if (bucket.hasSentFragment) {
      // A reduce task can use no other frame until it has the one that ends this record.
      sendRecords(bucket, false);
    }
    if (bucket.countedBytes != bucket.bytes.allocatedBytes()) {
      reserveMemory(bucket);
    }
    memory.endUse();
  }

  /** Sends what is left of a partition that will get no more records. */
  void end(int partition) throws IOException {
    memory.beginUse();
    flush(partition, true);
    memory.endUse();
  }

  void finish() throws IOException {
    memory.beginUse();
    flushAll(true);
  }

  /** Estimates the bytes that Spark's sort shuffle would have stored for the records sent. */
  long sparkBytes() {
    return estimate.bytes();
  }

  @Override
  public void close() {
    memory.close();
    if (sharedStream != null) {
      // After a failure the stream may still flush part of a record, which must not be sent.
      relay.target = OutputStream.nullOutputStream();
      sharedStream.close();
    }
  }

  private void serialize(Product2<?, ?> record, Bucket bucket) {
    bucket.fragmentEnd = bucket.bytes.length() + maxFrameBytes;
    if (sharedStream != null) {
      relay.target = bucket;
      sharedStream.writeKey(record._1(), ANY).writeValue(record._2(), ANY).flush();
    } else {
      if (bucket.stream == null) {
        bucket.stream = serializer.serializeStream(bucket);
      }
      bucket.stream.writeKey(record._1(), ANY).writeValue(record._2(), ANY);
    }
    throwFragmentFailure();
    bucket.records++;
  }

  private void reserveMemory(Bucket grown) throws IOException {
    allocatedBytes += grown.bytes.allocatedBytes() - grown.countedBytes;
    grown.countedBytes = grown.bytes.allocatedBytes();
    boolean covered =
        memory.cover(allocatedBytes + payload.allocatedBytes() + sender.allocatedBytes());
    if (allocatedBytes >= memory.budget()
        || (!covered && allocatedBytes >= BufferMemory.MIN_BYTES)) {
      flushAll(false);
    }
  }

  private void flushAll(boolean last) throws IOException {
    for (int partition = 0; partition < buckets.length; partition++) {
      flush(partition, last);
    }
    memory.release();
  }

  private void flush(int partition, boolean last) throws IOException {
    Bucket bucket = buckets[partition];
    if (bucket != null) {
      if (bucket.records > 0) {
        sendRecords(bucket, last);
      }
      buckets[partition] = null;
      allocatedBytes -= bucket.countedBytes;
    }
  }

  private void sendRecords(Bucket bucket, boolean last) throws IOException {
    if (bucket.stream != null) {
      bucket.stream.close();
      bucket.stream = null;
      throwFragmentFailure();
    }
    bucket.bytes.copyTo(payload.numbers(), 0, bucket.bytes.length());
    bucket.bytes.clear();
    sendPayload(bucket.partition, bucket.records, last);
    bucket.records = 0;
    bucket.hasSentFragment = false;
  }

  /**
   * Runs inside the serializer, which might wrap a failure, swallow it or write it to the stream. A
   * failure is therefore saved until the serializer returns, and later fragments are discarded.
   */
  private void sendFragments(Bucket bucket) {
    int length = bucket.bytes.length();
    try {
      for (int start = 0; start < length && fragmentFailure == null; start += fragmentBytes) {
        bucket.bytes.copyTo(payload.numbers(), start, Math.min(fragmentBytes, length - start));
        sendPayload(bucket.partition, 0, false);
      }
    } catch (Throwable e) {
      fragmentFailure = e;
    }
    bucket.bytes.clear();
    bucket.fragmentEnd = fragmentBytes;
    bucket.hasSentFragment = true;
  }

  private void throwFragmentFailure() {
    if (fragmentFailure != null) {
      throw Scala.raise(fragmentFailure);
    }
  }

  private void sendPayload(int partition, int records, boolean last) throws IOException {
    estimate.add(payload.numbers(), !sender.hasFrames(partition));
    sender.send(partition, payload, records, last);
  }
}
