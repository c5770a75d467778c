package dev.faro.memory;

import com.sun.management.HotSpotDiagnosticMXBean;
import dev.faro.util.Thresholds;
import java.lang.management.ManagementFactory;

/**
 * Computes how much of the heap an array really occupies.
 *
 * <p>G1 never lets a small array cross the end of a region, and gives an array of over half a
 * region whole regions to itself. Either way an array can occupy up to twice its length.
 */
public final class HeapSize {
  private static final int ARRAY_HEADER_BYTES = 16;

  /** The size for the arrays of data that grows with the input. Eight fill G1's smallest region. */
  public static final int PAGE_BYTES = Thresholds.of((128 << 10) - ARRAY_HEADER_BYTES, 256);

  /** The size of a reference, which is 4 bytes in a heap of under 32 GiB. */
  private static final int REFERENCE_BYTES = Runtime.getRuntime().maxMemory() < 32L << 30 ? 4 : 8;

  /** Zero under other collectors. */
  private static final long REGION_BYTES = g1RegionBytes();

  private HeapSize() {}

  public static long of(int[] array) {
    return ofArray((long) Integer.BYTES * array.length);
  }

  public static long of(long[] array) {
    return ofArray((long) Long.BYTES * array.length);
  }

  /** The array alone, without the objects that it refers to. */
  public static long of(Object[] array) {
    return ofArray((long) REFERENCE_BYTES * array.length);
  }

  /** The heap that an array with this many bytes of elements occupies. */
  public static long ofArray(long elementBytes) {
    return ofArray(elementBytes, REGION_BYTES);
  }

  static long ofArray(long elementBytes, long regionBytes) {
    long bytes = (ARRAY_HEADER_BYTES + elementBytes + 7) & ~7;
    // Below 1/64 of a region, the unused end of the region is too small to matter.
    if (regionBytes == 0 || bytes <= regionBytes / 64) {
      return bytes;
    }
    return bytes <= regionBytes
        ? regionBytes / (regionBytes / bytes)
        : (bytes + regionBytes - 1) / regionBytes * regionBytes;
  }

  private static long g1RegionBytes() {
    try {
      HotSpotDiagnosticMXBean vm =
          ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
      return vm != null && Boolean.parseBoolean(vm.getVMOption("UseG1GC").getValue())
          ? Long.parseLong(vm.getVMOption("G1HeapRegionSize").getValue())
          : 0;
    } catch (IllegalArgumentException | LinkageError notHotSpot) {
      return 0;
    }
  }
}
