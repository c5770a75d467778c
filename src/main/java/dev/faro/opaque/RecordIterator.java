package dev.faro.opaque;

import dev.faro.delivery.read.FrameReceiver;
import java.util.NoSuchElementException;
import org.apache.spark.serializer.SerializerInstance;
import org.jspecify.annotations.Nullable;
import scala.Product2;
import scala.collection.AbstractIterator;
import scala.collection.Iterator;

/** Deserializes the records that a reduce task fetches, with the shuffle's own serializer. */
final class RecordIterator<K, V> extends AbstractIterator<Product2<K, V>> {
  private final FrameReceiver frames;
  private final SerializerInstance serializer;
  private @Nullable PayloadStream stream;
  private @Nullable Iterator<?> records;

  RecordIterator(FrameReceiver frames, SerializerInstance serializer) {
    this.frames = frames;
    this.serializer = serializer;
  }

  @Override
  public boolean hasNext() {
    while (records == null || !records.hasNext()) {
      records = null;
      if (stream != null) {
        stream.skipRest();
        stream = null;
      }
      stream = PayloadStream.next(frames);
      if (stream == null) {
        return false;
      }
      records = serializer.deserializeStream(stream).asKeyValueIterator();
    }
    return true;
  }

  @Override
  @SuppressWarnings("unchecked") // The map tasks wrote records of these types.
  public Product2<K, V> next() {
    if (!hasNext() || records == null) {
      throw new NoSuchElementException();
    }
    return (Product2<K, V>) records.next();
  }
}
