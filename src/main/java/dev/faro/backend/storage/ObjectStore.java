package dev.faro.backend.storage;

import dev.faro.config.Settings;
import dev.faro.shim.RangeReads;
import dev.faro.util.Waits;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.PrivilegedExceptionAction;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CommonPathCapabilities;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FSDataOutputStreamBuilder;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.MultipartUploader;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.StreamCapabilities;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.util.functional.FutureIO;
import org.apache.hadoop.util.functional.RemoteIterators;
import org.apache.spark.SparkConf;
import org.apache.spark.deploy.SparkHadoopUtil;

/**
 * Accesses the folder at {@code spark.faro.storage.path} through a Hadoop {@code FileSystem} that
 * is tuned for range reads of immutable objects.
 */
final class ObjectStore implements AutoCloseable {
  private static final int MIN_CONNECTIONS = 512;
  private static final String CONNECTIONS = "fs.s3a.connection.maximum";
  private static final FsPermission PRIVATE_FILE = FsPermission.valueOf("-rw-------");
  private static final FsPermission PRIVATE_FOLDER = FsPermission.valueOf("drwx------");

  private final FileSystem instance;
  private final FileSystem files;
  private final Path root;
  private final Map<String, String> hadoopSettings;
  private final boolean hasPermissions;

  /**
   * Opens a private {@code FileSystem}, so that its settings and its closing do not affect the
   * user's.
   */
  ObjectStore(SparkConf conf) throws IOException {
    Configuration hadoop = SparkHadoopUtil.get().newConfiguration(conf);
    hadoopSettings = withoutDefaults(hadoop);
    hadoop.setInt(CONNECTIONS, Math.max(MIN_CONNECTIONS, hadoop.getInt(CONNECTIONS, 0)));
    hadoop.set("fs.s3a.experimental.input.fadvise", "random");
    hadoop.set("fs.s3a.readahead.range", "0");
    hadoop.set("fs.s3a.input.stream.type", "classic");
    // Otherwise, each write is followed by a request to delete its parent folders' markers.
    hadoop.set("fs.s3a.directory.marker.retention", "keep");
    // Otherwise, Google's connector requests everything after a range, or at least 2 MiB.
    hadoop.set("fs.gs.inputstream.fadvise", "RANDOM");
    hadoop.setInt("fs.gs.inputstream.min.range.request.size", 1);
    // Otherwise, it requests an object's metadata before each range, even when given the status.
    hadoop.setBoolean("fs.gs.inputstream.fast.fail.on.not.found.enable", false);
    // Otherwise, it makes a listing for each status and each write, and writes a folder marker
    // after each delete.
    hadoop.setBoolean("fs.gs.status.parallel.enable", false);
    hadoop.setBoolean("fs.gs.create.items.conflict.check.enable", false);
    hadoop.setBoolean("fs.gs.implicit.dir.repair.enable", false);
    // It holds both of these buffers, by default up to 72 MiB, from the moment that a map task
    // opens its upload.
    hadoop.setInt("fs.gs.outputstream.upload.chunk.size", 8 << 20);
    hadoop.setInt("fs.gs.outputstream.buffer.size", 64 << 10);
    // This protects the parent folders that a connector creates implicitly.
    hadoop.set(FsPermission.UMASK_LABEL, "077");

    Path given = new Path(Settings.STORAGE_PATH.from(conf));
    // Even FileSystem.newInstance would put the instance in Hadoop's cache, where closeAllForUGI
    // would close it.
    String scheme =
        Objects.requireNonNullElse(
            given.toUri().getScheme(), FileSystem.getDefaultUri(hadoop).getScheme());
    hadoop.setBoolean("fs." + scheme + ".impl.disable.cache", true);
    instance = FileSystem.get(given.toUri(), hadoop);
    // Frames have their own checksums, so a local file needs no .crc file.
    files = instance instanceof LocalFileSystem local ? local.getRaw() : instance;
    root = files.makeQualified(given);
    hasPermissions = files.hasPathCapability(root, CommonPathCapabilities.FS_PERMISSIONS);
  }

  /**
   * Opens the store as this user. A connector acts as the user who opens it, and a query's thread
   * may run as another user.
   */
  static ObjectStore openAs(UserGroupInformation user, SparkConf conf) throws IOException {
    try {
      return user.doAs((PrivilegedExceptionAction<ObjectStore>) () -> new ObjectStore(conf));
    } catch (InterruptedException e) {
      throw Waits.interrupted("the store", e);
    }
  }

  Path root() {
    return root;
  }

  /**
   * Returns the Hadoop settings that come from site files or from the application. They may include
   * credentials.
   */
  Map<String, String> hadoopSettings() {
    return hadoopSettings;
  }

  /** Whether files have owners and permissions, which objects in a bucket do not. */
  boolean hasPermissions() {
    return hasPermissions;
  }

  FileStatus status(Path object) throws IOException {
    return files.getFileStatus(object);
  }

  /** Reads a byte range. Passing the status saves the connector a request for metadata. */
  ByteBuffer read(FileStatus object, long position, int length) throws IOException {
    try (FSDataInputStream in =
        FutureIO.awaitFuture(
            files
                .openFile(object.getPath())
                .withFileStatus(object)
                .opt("fs.option.openfile.read.policy", "random")
                // Otherwise, Azure's connector prefetches megabytes. Closing the stream during that
                // prefetch can give those bytes to any other reader in the JVM (HADOOP-18521).
                .opt("fs.azure.buffered.pread.disable", "true")
                .build())) {
      return RangeReads.read(in, position, length);
    }
  }

  FSDataOutputStream create(Path object) throws IOException {
    if (hasPermissions) {
      createPrivateFolder(object.getParent());
    }
    FSDataOutputStreamBuilder<?, ?> builder = files.createFile(object);
    builder.recursive().overwrite(true).permission(PRIVATE_FILE);
    // This saves S3's connector the listing by which it checks for a folder of the same name.
    builder.opt("fs.s3a.create.performance", "true");
    return builder.build();
  }

  void put(Path object, byte[] content) throws IOException {
    try (FSDataOutputStream out = create(object)) {
      out.write(content);
    }
  }

  /** Abandons a write, and leaves no object behind. */
  void discard(FSDataOutputStream out, Path object) throws IOException {
    if (out.hasCapability(StreamCapabilities.ABORTABLE_STREAM)) {
      out.abort();
    } else {
      try {
        out.close();
      } finally {
        delete(object);
      }
    }
  }

  /** Starts to abort the multipart uploads below a folder, if the store has such uploads. */
  CompletableFuture<?> abortUploads(Path folder) throws IOException {
    // HDFS has the capability too, but what a killed writer leaves there is an ordinary file.
    if (hasPermissions
        || !files.hasPathCapability(folder, CommonPathCapabilities.FS_MULTIPART_UPLOADER)) {
      return CompletableFuture.completedFuture(0);
    }
    MultipartUploader uploader = files.createMultipartUploader(folder).build();
    return uploader
        .abortUploadsUnderPath(folder)
        .whenComplete((count, failure) -> IOUtils.closeStream(uploader));
  }

  /** Returns a folder's entries, or none if the folder does not exist. */
  List<FileStatus> list(Path folder) throws IOException {
    try {
      return List.of(files.listStatus(folder));
    } catch (FileNotFoundException missing) {
      return List.of();
    }
  }

  /**
   * Returns a folder's files with their block locations on HDFS, and nothing on other stores, whose
   * locations are not real.
   */
  List<LocatedFileStatus> listBlocks(Path folder) throws IOException {
    return files instanceof DistributedFileSystem && files.exists(folder)
        ? RemoteIterators.toList(files.listLocatedStatus(folder))
        : List.of();
  }

  /** Deletes a file, or a folder with everything in it. */
  void delete(Path path) throws IOException {
    if (!files.delete(path, true) && files.exists(path)) {
      throw new IOException(path + " could not be deleted");
    }
  }

  @Override
  public void close() {
    IOUtils.closeStream(instance);
  }

  private static Map<String, String> withoutDefaults(Configuration hadoop) {
    Map<String, String> settings = new HashMap<>();
    for (Map.Entry<String, String> setting : hadoop) {
      String[] sources = hadoop.getPropertySources(setting.getKey());
      if (sources == null
          || !Arrays.stream(sources).allMatch(name -> name.endsWith("-default.xml"))) {
        settings.put(setting.getKey(), setting.getValue());
      }
    }
    return settings;
  }

  /**
   * Creates a folder that only its owner can use. By default, HDFS would give a new file's parent
   * folders the permissions of the shared folder above them.
   */
  private void createPrivateFolder(Path folder) throws IOException {
    if (files.exists(folder) || files.mkdirs(folder, PRIVATE_FOLDER)) {
      return;
    }
    if (files instanceof RawLocalFileSystem local) {
      // Try again with the JDK, whose exception, unlike Hadoop, says why it failed.
      Files.createDirectories(
          local.pathToFile(folder).toPath(),
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    } else {
      throw new IOException(folder + " could not be created");
    }
  }
}
