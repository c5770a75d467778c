package dev.faro.shim;

import com.codahale.metrics.MetricRegistry;
import org.apache.spark.metrics.source.Source;

/** A source for Spark's metrics system that consists of just a name and a registry. */
public record NamedSource(String sourceName, MetricRegistry metricRegistry) implements Source {}
