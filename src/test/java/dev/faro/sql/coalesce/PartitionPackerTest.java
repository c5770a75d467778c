package dev.faro.sql.coalesce;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.sql.coalesce.PartitionPacker.Input;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PartitionPackerTest {
  private static final PartitionPacker GROUPING = new PartitionPacker(100, 1000, 4);

  @Test
  void smallInputsAreSharedEvenlyAmongTheFewestTasks() {
    assertThat(GROUPING.of(inputs(203, index -> 10)))
        .extracting(List::size)
        .containsExactlyInAnyOrder(51, 51, 51, 50);
  }

  @Test
  void inputsAtTheThresholdStayAlone() {
    assertThat(GROUPING.of(inputs(30, index -> 100))).hasSize(30);
    assertThat(GROUPING.of(inputs(30, index -> 99))).hasSize(4);
  }

  @Test
  void emptyInputsAreSpreadToo() {
    assertThat(GROUPING.of(inputs(40, index -> 0)))
        .extracting(List::size)
        .containsExactly(10, 10, 10, 10);
  }

  @Test
  void anyMixKeepsEveryInputAndEveryLimit() {
    Random random = new Random(5);
    for (int round = 0; round < 300; round++) {
      PartitionPacker grouping =
          new PartitionPacker(
              1 + random.nextInt(200), 1 + random.nextInt(3000), 1 + random.nextInt(20));
      int hosts = 1 + random.nextInt(5);
      int largest = 1 + random.nextInt(300);
      List<Input> inputs =
          IntStream.range(0, random.nextInt(600))
              .mapToObj(
                  index ->
                      new Input(
                          index,
                          random.nextInt(largest),
                          Optional.of(random.nextInt(hosts)).filter(n -> n > 0).map(n -> "h" + n)))
              .toList();

      List<List<Input>> groups = grouping.of(inputs);

      assertThat(groups.stream().flatMap(List::stream).sorted((a, b) -> a.index() - b.index()))
          .isEqualTo(inputs);
      assertThat(groups.size())
          .isGreaterThanOrEqualTo(Math.min(inputs.size(), grouping.minTasks()));
      groups.stream().filter(group -> group.size() > 1).forEach(group -> check(group, grouping));
    }
  }

  private static void check(List<Input> group, PartitionPacker grouping) {
    assertThat(group.size()).isLessThanOrEqualTo(PartitionPacker.MAX_INPUTS);
    assertThat(group.stream().map(Input::host).distinct()).hasSize(1);
    assertThat(group).allMatch(input -> input.bytes() < grouping.smallBytes());
    assertThat(group.stream().mapToLong(Input::bytes).sum())
        .isLessThanOrEqualTo(grouping.maxBytes());
  }

  private static List<Input> inputs(int count, IntToLongFunction bytes) {
    return IntStream.range(0, count)
        .mapToObj(index -> new Input(index, bytes.applyAsLong(index), Optional.empty()))
        .toList();
  }
}
