package dev.faro.backend.storage;

import dev.faro.memory.HeapBudget;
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

/**
 * Reads byte ranges of stored shuffle objects for all of an executor's tasks, and caches each
 * object's index and prefetched pages.
 */
final class ObjectReader {

  /**
   * A page overlaps the next by its size divided by this (12.5%), so any range of up to that size
   * lies within one page.
   */
  static final int PAGE_OVERLAP = 8;

  private static final int STATUS_BYTES = 1 << 10;

  /** An object whose index has been requested, with its file status once that is known. */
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

    /**
     * Reads a range. One that is small compared with {@code pageBytes} is taken from the cached
     * page around it.
     */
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
        // A broken connection and a truncated object fail in the same way, so make the retry check
        // the object's length again.
        status = null;
        throw e;
      }
    }
  }

  private record Page(StoredObject object, long start, int length) {}

  private final Supplier<ObjectStore> store;
  private final RetryingCalls calls;
  private final Cache<StoredObject, Opened> objects =
      cache(
          HeapBudget.STORAGE_INDEX_CACHE,
          object -> ObjectIndex.bytes(object.partitions()) + STATUS_BYTES);
  private final Cache<Page, CompletableFuture<ByteBuffer>> pages =
      cache(HeapBudget.STORAGE_PAGE_CACHE, Page::length);

  ObjectReader(Supplier<ObjectStore> store, RetryingCalls calls) {
    this.store = store;
    this.calls = calls;
  }

  /**
   * Opens an object, and starts to fetch its index unless that is cached or already being fetched.
   */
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

  private static <K, V> Cache<K, V> cache(HeapBudget budget, ToIntFunction<K> bytes) {
    return CacheBuilder.newBuilder()
        .concurrencyLevel(1)
        .softValues()
        .maximumWeight(budget.bytes())
        .<K, V>weigher((key, value) -> bytes.applyAsInt(key))
        .build();
  }
}
