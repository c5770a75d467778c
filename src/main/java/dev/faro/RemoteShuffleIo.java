package dev.faro;

import dev.faro.runtime.DriverRuntime;
import dev.faro.shim.Managers;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.shuffle.api.ShuffleDriverComponents;
import org.apache.spark.shuffle.sort.io.LocalDiskShuffleDataIO;
import org.apache.spark.shuffle.sort.io.LocalDiskShuffleDriverComponents;

/**
 * This shuffle I/O plugin is Spark's local-disk one, except that it reports reliable storage when
 * all of the application's map output is remote. Dynamic allocation then needs no shuffle tracking,
 * and the finished map tasks of a lost executor do not run again.
 */
public final class RemoteShuffleIo extends LocalDiskShuffleDataIO {
  /** Internal to Faro. Spark calls this. */
  public RemoteShuffleIo(SparkConf conf) {
    super(conf);
  }

  @Override
  public ShuffleDriverComponents driver() {
    return new LocalDiskShuffleDriverComponents() {
      /**
       * The answer is computed on each call, because a later SparkContext may inherit this plugin
       * without the other settings.
       */
      @Override
      public boolean supportsReliableStorage() {
        return Managers.blocking(SparkEnv.get()) instanceof DriverRuntime.Owner owner
            && owner.driverRuntime().filter(DriverRuntime::hasReliableStorage).isPresent();
      }
    };
  }
}
