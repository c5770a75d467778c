package dev.faro.shim;

import com.codahale.metrics.MetricRegistry;
import org.apache.spark.metrics.source.Source;

/** Metrics under one name, as Spark's metrics system takes them. */
public record NamedSource(String sourceName, MetricRegistry metricRegistry) implements Source {}
