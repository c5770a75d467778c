package dev.faro.sql.coalesce;

import dev.faro.shim.Scala;
import dev.faro.sql.coalesce.PartitionPacker.Input;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.NarrowDependency;
import org.apache.spark.Partition;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.util.CompletionIterator$;
import scala.collection.Iterator;
import scala.runtime.BoxedUnit;

/** An RDD whose partitions each read a group of the parent's partitions, one after another. */
final class CoalescedMapRdd<T> extends RDD<T> {
  private static final long serialVersionUID = 1L;

  private final RDD<T> inputs;
  private final transient List<List<Input>> groups;

  private record Group(int index, List<Partition> inputs) implements Partition {}

  CoalescedMapRdd(RDD<T> inputs, List<List<Input>> groups) {
    super(
        inputs.context(),
        Scala.seq(List.of(new OnGroups<>(inputs, groups))),
        inputs.elementClassTag());
    this.inputs = inputs;
    this.groups = groups;
  }

  @Override
  public Partition[] getPartitions() {
    Partition[] all = inputs.partitions();
    return IntStream.range(0, groups.size())
        .mapToObj(i -> new Group(i, groups.get(i).stream().map(in -> all[in.index()]).toList()))
        .toArray(Partition[]::new);
  }

  @Override
  public Iterator<T> compute(Partition group, TaskContext task) {
    Iterator<Partition> members = Scala.<Partition>seq(((Group) group).inputs).iterator();
    return members.flatMap(input -> read(input, task));
  }

  private Iterator<T> read(Partition input, TaskContext task) {
    InputScope scope = new InputScope(task);
    return CompletionIterator$.MODULE$.apply(
        inputs.iterator(input, task),
        () -> {
          scope.end();
          return BoxedUnit.UNIT;
        });
  }

  /**
   * A group of one names no host, so that Spark uses all of that partition's preferred locations.
   */
  @Override
  public scala.collection.immutable.List<String> getPreferredLocations(Partition partition) {
    List<Input> group = groups.get(partition.index());
    return Scala.seq(group.size() == 1 ? List.of() : group.get(0).host().stream().toList());
  }

  private static final class OnGroups<T> extends NarrowDependency<T> {
    private static final long serialVersionUID = 1L;

    private final transient List<List<Input>> groups;

    OnGroups(RDD<T> inputs, List<List<Input>> groups) {
      super(inputs);
      this.groups = groups;
    }

    @Override
    public scala.collection.immutable.List<Object> getParents(int group) {
      return Scala.seq(groups.get(group).stream().map(Input::index).toList());
    }
  }
}
