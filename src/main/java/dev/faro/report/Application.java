package dev.faro.report;

import dev.faro.shim.FaroBuild;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one event log adds to a {@link Fleet}.
 *
 * @param id with the attempt after a slash, if it has one
 * @param started an ISO 8601 instant
 * @param build null if it ran without Faro, or if its log does not say
 * @param totals those of its tab
 * @param days by the day in UTC on which its tasks ended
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
