package dev.faro.backend.storage;

import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.util.VersionInfo;
import org.jspecify.annotations.Nullable;

/**
 * The errors of an object store or file system that a retry cannot cure, each with its remedy.
 *
 * <p>They are recognized by the class names and messages of a failure and its causes, since the
 * connectors' classes are optional and the operating system's errors have no classes of their own.
 * The first match counts.
 */
enum PermanentError {
  NO_CONNECTOR(
      "ClassNotFoundException|NoClassDefFoundError|UnsupportedFileSystemException|NoSuchMethodError",
      "its connector is missing or does not fit. For S3, write s3a:// and add --packages org.apache.hadoop:hadoop-aws:"
          + VersionInfo.getVersion()),
  NO_BUCKET(
      "UnknownStoreException|NoSuchBucket|FilesystemNotFound|bucket does not exist",
      "its bucket does not exist. Create it, or correct the path"),
  NO_TOKEN(
      "Client cannot authenticate via|SecretManager\\$InvalidToken|Failed to find any Kerberos tgt",
      "this process has no valid Kerberos ticket or delegation token for it. Add its file system to spark.kerberos.access.hadoopFileSystems, and give a long job a keytab"),
  REFUSED(
      "AccessDeniedException|AccessControlException|NoAuthWithAWSException|CredentialInitializationException|Permission denied|403 Forbidden",
      "its credentials are missing or were refused. Give the connector ones that may list, write, read and delete there. A folder that several users share needs mode 1777"),
  OVER_QUOTA(
      "QuotaExceededException|QuotaByStorageTypeExceededException|Disk quota exceeded",
      "its quota is used up. Raise the quota, delete files that count against it, or choose another path"),
  /**
   * On HDFS, this matches only if no DataNode is excluded: the client excludes those that it cannot
   * reach, and they may come back.
   */
  FULL(
      "No space left on device|ClusterStorageCapacityExceededException|Status Code: 507"
          + "|There are [1-9]\\d* datanode\\(s\\) running and (0|no) node\\(s\\) are excluded",
      "its disks are full. Free some space, or choose another path"),
  READ_ONLY(
      "Read-only file system",
      "it is mounted read-only. Mount it for writing, or choose another path"),
  /** This matches HTTP status 400 as the connectors for S3 and Azure report it. */
  BAD_REQUEST(
      "AWSBadRequestException|Status Code: 400|\", 400, ",
      "its store rejects the request. Check the connector's region, endpoint and encryption settings");

  /**
   * Transient errors that would otherwise match. S3 gives the first ones the status 400, and HDFS
   * wraps a token error in the last two during a failover.
   */
  private static final Pattern TRANSIENT =
      Pattern.compile(
          "RequestTimeout|was not read from or written to within|IncompleteBody|BadDigest"
              + "|RetriableException|StandbyException");

  private final Pattern pattern;
  private final String problemAndRemedy;

  PermanentError(String pattern, String problemAndRemedy) {
    this.pattern = Pattern.compile(pattern);
    this.problemAndRemedy = problemAndRemedy;
  }

  static Optional<PermanentError> of(@Nullable Throwable failure) {
    String causes = ExceptionUtils.getThrowableList(failure).toString();
    return TRANSIENT.matcher(causes).find()
        ? Optional.empty()
        : Arrays.stream(values()).filter(error -> error.pattern.matcher(causes).find()).findFirst();
  }

  /** Returns text that continues a sentence about the storage path, without a final full stop. */
  String problemAndRemedy() {
    return problemAndRemedy;
  }
}
