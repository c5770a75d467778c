package dev.faro.opaque;

import dev.faro.delivery.read.FrameReceiver;
import dev.faro.frame.ByteSource;
import dev.faro.frame.CorruptFrameException;
import dev.faro.frame.Frame;
import dev.faro.frame.PayloadKind;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.NoSuchElementException;
import org.apache.spark.serializer.SerializerInstance;
import org.jspecify.annotations.Nullable;
import scala.Product2;
import scala.collection.AbstractIterator;
import scala.collection.Iterator;

/** The records of a read, deserialized a frame at a time. */
final class RecordIterator<K, V> extends AbstractIterator<Product2<K, V>> {
  private final FrameReceiver frames;
  private final SerializerInstance serializer;
  private @Nullable ByteSource payload;
  private @Nullable Iterator<?> records;

  RecordIterator(FrameReceiver frames, SerializerInstance serializer) {
    this.frames = frames;
    this.serializer = serializer;
  }

  @Override
  public boolean hasNext() {
    while (records == null || !records.hasNext()) {
      records = null;
      payload = null;
      // Not deserialized in here, where an error of the user's classes would pass for lost data.
      frames.receive(() -> payload != null, this::keep);
      if (payload == null) {
        return false;
      }
      frames.claimMemory(0);
      InputStream bytes =
          new ByteArrayInputStream(payload.bytes(), payload.position(), payload.remaining());
      records = serializer.deserializeStream(bytes).asKeyValueIterator();
    }
    return true;
  }

  @Override
  @SuppressWarnings("unchecked") // They are the map tasks' records.
  public Product2<K, V> next() {
    if (!hasNext() || records == null) {
      throw new NoSuchElementException();
    }
    return (Product2<K, V>) records.next();
  }

  private void keep(Frame frame) throws CorruptFrameException {
    CorruptFrameException.require(
        frame.kind() == PayloadKind.OPAQUE, "a frame does not hold records");
    payload = frame.numbers();
  }
}
