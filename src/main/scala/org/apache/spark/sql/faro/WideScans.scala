package org.apache.spark.sql.faro

import org.apache.hadoop.conf.Configuration
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.execution.{
  FileSourceScanExec,
  SQLExecution,
  SparkPlan,
  WholeStageCodegenExec
}
import org.apache.spark.sql.execution.datasources.{FileFormat, HadoopFsRelation, PartitionedFile}
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat
import org.apache.spark.sql.execution.metric.SQLMetrics
import org.apache.spark.sql.sources.Filter
import org.apache.spark.sql.types.StructType
import org.apache.spark.sql.vectorized.ColumnarBatch

/**
 * A Parquet format that returns batches for a scan with too many columns for generated code. Spark
 * also reads such a table into batches, but returns their rows.
 */
private final class WideParquetFormat extends ParquetFileFormat {
  override def buildReaderWithPartitionValues(
      session: SparkSession,
      dataSchema: StructType,
      partitionSchema: StructType,
      requiredSchema: StructType,
      filters: Seq[Filter],
      options: Map[String, String],
      hadoopConf: Configuration
  ): PartitionedFile => Iterator[InternalRow] =
    super.buildReaderWithPartitionValues(
      session,
      dataSchema,
      partitionSchema,
      requiredSchema,
      filters,
      options + (FileFormat.OPTION_RETURNING_BATCH -> "true"),
      hadoopConf
    )
}

/**
 * Reads a wide Parquet scan as batches, through a copy of its node that keeps the scan's own
 * session.
 */
object WideScans {

  /** Other formats have another reader for rows, which may convert values differently. */
  def suits(scan: FileSourceScanExec): Boolean = {
    val (format, session) = (scan.relation.fileFormat, scan.relation.sparkSession)
    format.getClass == classOf[ParquetFileFormat] &&
    WholeStageCodegenExec.isTooManyFields(session.sessionState.conf, scan.schema) &&
    session.sessionState.conf.wholeStageEnabled &&
    !scan.supportsColumnar &&
    format.supportBatch(session, scan.schema)
  }

  /** Runs the node and returns its batches, if it is such a scan under its session's settings. */
  def batchesOf(node: SparkPlan): Option[RDD[ColumnarBatch]] = node match {
    case scan: FileSourceScanExec if suits(scan) =>
      val copy = withBatchFormat(scan)
      // This waits for the subqueries that prune partitions, and then lists the files.
      copy.execute()
      showMetrics(copy, scan)
      val rows = scan.longMetric("numOutputRows")
      val batches = copy.inputRDD.asInstanceOf[RDD[ColumnarBatch]]
      Some(batches.mapPartitionsInternal(_.map { batch =>
        rows += batch.numRows
        batch
      }))
    case _ => None
  }

  private def withBatchFormat(scan: FileSourceScanExec): FileSourceScanExec = {
    val arguments = scan.productIterator.map {
      case relation: HadoopFsRelation =>
        relation.copy(fileFormat = new WideParquetFormat)(relation.sparkSession)
      case other => other.asInstanceOf[AnyRef]
    }
    scan.makeCopy(arguments.toArray).asInstanceOf[FileSourceScanExec]
  }

  private def showMetrics(copy: SparkPlan, scan: SparkPlan): Unit = {
    val measured = copy.metrics.toSeq.collect {
      case (name, metric) if !metric.isZero =>
        scan.metrics(name).set(metric.value)
        scan.metrics(name)
    }
    val spark = scan.session.sparkContext
    val execution = spark.getLocalProperty(SQLExecution.EXECUTION_ID_KEY)
    SQLMetrics.postDriverMetricUpdates(spark, execution, measured)
  }
}
