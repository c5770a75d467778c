package dev.faro.cluster;

import dev.faro.testing.Answer;
import java.io.Serializable;
import java.util.List;

/**
 * One run of a query.
 *
 * @param backends the backend of each exchange that Faro carried
 * @param mapExecutors the executor of each map task that succeeded
 */
record Reading(
    Answer answer,
    List<String> backends,
    List<String> mapExecutors,
    long writtenBytes,
    long remoteBlocks,
    int failedTasks)
    implements Serializable {}
