package dev.faro;

import dev.faro.runtime.DriverRuntime;
import dev.faro.shim.Managers;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.shuffle.api.ShuffleDriverComponents;
import org.apache.spark.shuffle.sort.io.LocalDiskShuffleDataIO;
import org.apache.spark.shuffle.sort.io.LocalDiskShuffleDriverComponents;

/**
 * Spark's own shuffle I/O, which tells Spark if every shuffle outlives its executor. Dynamic
 * allocation then needs no tracking, and a lost executor's finished maps do not run again.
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
       * Asks each time, since a later context may inherit this class and not the other settings.
       */
      @Override
      public boolean supportsReliableStorage() {
        return Managers.blocking(SparkEnv.get()) instanceof DriverRuntime.Owner owner
            && owner.driverRuntime().filter(DriverRuntime::hasReliableStorage).isPresent();
      }
    };
  }
}
