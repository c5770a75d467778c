package dev.faro.operator.spill;

import dev.faro.column.Table;
import dev.faro.operator.TableStream;
import java.io.IOException;
import org.apache.spark.TaskContext;
import org.jspecify.annotations.Nullable;

/** The rest of a stream, moved to a spill file so that it takes no memory until it is read. */
public final class ParkedStream implements TableStream {
  private final SpillSpace space;
  private @Nullable SpillFile file;

  public ParkedStream(TaskContext task) {
    this.space = new SpillSpace(task);
  }

  /** Writes a first table, if there is one, and then all that a stream has left. */
  public synchronized void fill(@Nullable Table first, TableStream rest) throws IOException {
    for (Table batch = first != null ? first : rest.next(); batch != null; batch = rest.next()) {
      if (file == null) {
        file = space.newFile(batch.types());
      }
      file.write(batch);
    }
    if (file != null) {
      file.finish();
    }
  }

  @Override
  public synchronized @Nullable Table next() throws IOException {
    return file == null ? null : file.next();
  }

  @Override
  public synchronized void close() {
    space.close();
  }
}
