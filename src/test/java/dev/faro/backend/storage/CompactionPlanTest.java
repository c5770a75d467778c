package dev.faro.backend.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.config.MergeMode;
import dev.faro.spi.MapAttempt;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CompactionPlanTest {
  @ParameterizedTest
  @CsvSource({
    // Tiny ranges, a third of a terabyte, large ranges, few maps, and few tasks.
    "AUTO, 1000, 1000, 250, 8",
    "AUTO, 8000, 2000, 21000, 154",
    "AUTO, 8000, 2000, 300000, 0",
    "AUTO, 31, 2000, 250, 0",
    "AUTO, 1000, 9, 250, 0",
    "ALWAYS, 2, 1, 250, 1",
    "NEVER, 1000, 1000, 250, 0"
  })
  void groupsFollowRealSizes(MergeMode mode, int maps, int tasks, long rangeBytes, int groups) {
    List<CompactionGroup> plan = CompactionGroup.plan(mode, maps(maps, tasks * rangeBytes), tasks);

    assertThat(plan).hasSize(groups);
    assertThat(plan).flatMap(CompactionGroup::inputs).hasSize(groups == 0 ? 0 : maps);
    assertThat(plan)
        .allMatch(group -> CompactionGroup.fromMessage(group.toMessage()).equals(group));
  }

  @Test
  void aCompactionEndsOnceEachGroupIsCompactedOrGivenUp() {
    List<MapObject> outputs = maps(200, 10);
    CompactionTracker job =
        new CompactionTracker(CompactionGroup.plan(MergeMode.ALWAYS, outputs, 1));
    CompactionGroup first = job.claim(1).orElseThrow();
    assertThat(job.claim(2)).isPresent();
    assertThat(job.claim(3)).isEmpty();

    job.finish(1, 1234);
    job.finish(3, 0);
    assertThat(job.end()).isNotDone();
    job.finish(2, 0);

    assertThat(job.end()).isDone();
    assertThat(job.usable(Set.copyOf(outputs)))
        .containsExactly(new CompactedObject(first, 1, 1234));
    assertThat(job.usable(Set.copyOf(outputs.subList(1, 200)))).isEmpty();
    assertThat(job.isOutdated(Set.copyOf(outputs.subList(1, 200)))).isFalse();
    assertThat(job.isOutdated(Set.copyOf(outputs.subList(1, 199)))).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"1, true", "3, true", "50, false"})
  void onlyAnExecutorThatRunsMuchOfAStageReadsAhead(int executors, boolean readsAhead) {
    PrefetchPolicy executor = new PrefetchPolicy();
    assertThat(executor.pageBytes(0, 0, 1, 8)).isZero();
    for (int partition = executors; partition < 500; partition += executors) {
      assertThat(executor.pageBytes(0, partition, partition + 1, 8) > 0).isEqualTo(readsAhead);
    }
  }

  private static List<MapObject> maps(int count, long bytes) {
    return IntStream.range(0, count)
        .mapToObj(map -> new MapObject(new MapAttempt(map, 100 + map), bytes))
        .toList();
  }
}
