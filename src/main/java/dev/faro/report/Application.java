package dev.faro.report;

import dev.faro.shim.FaroBuild;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The summary of one application's event log, as it appears in the report over many applications
 * ({@link Fleet}).
 *
 * @param id the application id, followed by a slash and the attempt id if it has one
 * @param started the start time, as an ISO 8601 instant
 * @param build the Faro build, or null if the application ran without Faro or its log does not say
 * @param totals the totals that its Faro tab shows
 * @param days its shuffle bytes, by the UTC day on which its tasks ended
 */
public record Application(
    String id,
    String name,
    String started,
    boolean inProgress,
    boolean usesFaro,
    @Nullable FaroBuild build,
    long unreadEvents,
    Report.Totals totals,
    Map<String, ByteComparison> days,
    List<Fleet.Reason> fallbacks) {}
