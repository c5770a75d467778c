package dev.faro.backend.storage;

import dev.faro.shaded.guava.cache.Cache;
import dev.faro.shaded.guava.cache.CacheBuilder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import org.apache.hadoop.fs.FileStatus;
import org.jspecify.annotations.Nullable;

/** Reads ranges for all of an executor's tasks, which share each object's index and its pages. */
final class ObjectReader {
  /** For indexes, and again for pages. The collector may take either back. */
  static final long CACHE_BYTES = Math.min(128 << 20, Runtime.getRuntime().maxMemory() / 16);

  /** A page runs this part of its size into the next, so a range that small lies within one. */
  static final int PAGE_OVERLAP = 8;

  private static final int STATUS_BYTES = 1 << 10;

  /** An object, with what is known of it. */
  final class Opened {
    private final StoredObject object;
    private final CompletableFuture<ObjectIndex> index;
    private volatile @Nullable FileStatus status;

    private Opened(StoredObject object, RequestCounter requests) {
      int bytes = ObjectIndex.bytes(object.partitions());
      this.object = object;
      this.index =
          calls.read(bytes, () -> new ObjectIndex(get(object.indexStart(), bytes, requests)));
    }

    CompletableFuture<ObjectIndex> index() {
      return index.copy();
    }

    /** From the page around the range, if it is small beside a page of this size. */
    CompletableFuture<ByteBuffer> read(
        long from, int length, int pageBytes, RequestCounter requests) {
      if (length > pageBytes / PAGE_OVERLAP) {
        return fetch(from, length, requests);
      }
      long start = from / pageBytes * pageBytes;
      Page page =
          new Page(
              object,
              start,
              (int) Math.min(pageBytes + pageBytes / PAGE_OVERLAP, object.indexStart() - start));
      return Objects.requireNonNull(
              pages
                  .asMap()
                  .compute(
                      page,
                      (key, known) ->
                          known == null || known.isCompletedExceptionally()
                              ? fetch(start, page.length, requests)
                              : known))
          .thenApply(bytes -> bytes.slice(bytes.position() + (int) (from - start), length));
    }

    private CompletableFuture<ByteBuffer> fetch(long from, int length, RequestCounter requests) {
      return calls.read(length, () -> get(from, length, requests));
    }

    private ByteBuffer get(long from, int length, RequestCounter requests) throws IOException {
      FileStatus known = status;
      if (known == null) {
        requests.get(0);
        known = store.get().status(object.path());
        if (known.getLen() != object.length()) {
          throw new DamagedObjectException(
              "%s has %d bytes, and had %d"
                  .formatted(object.path(), known.getLen(), object.length()));
        }
        status = known;
      }
      try {
        requests.get(length);
        return store.get().read(known, from, length);
      } catch (IOException e) {
        // A cut connection and a cut object fail alike, so the next try looks at the object.
        status = null;
        throw e;
      }
    }
  }

  private record Page(StoredObject object, long start, int length) {}

  private final Supplier<ObjectStore> store;
  private final RetryingCalls calls;
  private final Cache<StoredObject, Opened> objects =
      cache(object -> ObjectIndex.bytes(object.partitions()) + STATUS_BYTES);
  private final Cache<Page, CompletableFuture<ByteBuffer>> pages = cache(Page::length);

  ObjectReader(Supplier<ObjectStore> store, RetryingCalls calls) {
    this.store = store;
    this.calls = calls;
  }

  /** Starts to fetch its index, unless that is known or on its way. */
  Opened open(StoredObject object, RequestCounter requests) {
    return Objects.requireNonNull(
        objects
            .asMap()
            .compute(
                object,
                (key, known) ->
                    known == null || known.index.isCompletedExceptionally()
                        ? new Opened(object, requests)
                        : known));
  }

  void forget(int generationId) {
    objects.asMap().keySet().removeIf(object -> object.generationId() == generationId);
    pages.asMap().keySet().removeIf(page -> page.object.generationId() == generationId);
  }

  private static <K, V> Cache<K, V> cache(ToIntFunction<K> bytes) {
    return CacheBuilder.newBuilder()
        .concurrencyLevel(1)
        .softValues()
        .maximumWeight(CACHE_BYTES)
        .<K, V>weigher((key, value) -> bytes.applyAsInt(key))
        .build();
  }
}
