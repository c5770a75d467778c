package dev.faro.backend.storage;

import dev.faro.spi.BackendDriver;
import dev.faro.spi.BackendExecutor;
import dev.faro.spi.ShuffleBackend;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Optional;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;

/**
 * The {@code storage} backend, which stores map output as objects in a bucket, or as files on HDFS
 * or a shared mount.
 */
public final class StorageBackend implements ShuffleBackend {
  /**
   * The application's user. That is the current user in the constructor, since Faro builds its
   * backends on the thread that starts Spark.
   */
  private final UserGroupInformation user;

  private boolean checked;

  public StorageBackend() {
    try {
      user = UserGroupInformation.getCurrentUser();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public String name() {
    return "storage";
  }

  @Override
  public Storage storage() {
    return Storage.OBJECTS;
  }

  /**
   * Checks the store until one check succeeds. Every query calls this, and a check costs requests.
   */
  @Override
  public synchronized void checkSetup(SparkConf conf) {
    if (!checked) {
      SetupCheck.run(conf, user);
      checked = true;
    }
  }

  /** Returns no objection, since the store authenticates with credentials of its own. */
  @Override
  public Optional<String> objection(SparkConf conf) {
    return Optional.empty();
  }

  @Override
  public BackendDriver startDriver(SparkConf conf) {
    return new StorageDriver(conf, user);
  }

  @Override
  public BackendExecutor startExecutor(SparkConf conf) {
    return new StorageExecutor(SparkEnv.get(), user);
  }
}
