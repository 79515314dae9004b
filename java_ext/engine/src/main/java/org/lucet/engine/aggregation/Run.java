package org.lucet.engine.aggregation;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import org.lucet.engine.control.Deadline;

/** Distinct keys in order, of one segment or of one shard, that are merged with others. */
abstract class Run<K> {
  private static final int DEADLINE_MASK = 0xFFF;

  private final int end;
  private int place;
  private K key;

  Run(int place, int end) {
    this.place = place;
    this.end = end;
  }

  /** It need only be valid until this run's next one. */
  abstract K key(int place) throws IOException;

  /** Is told where a key stands in the merged order. Equal keys stand together. */
  abstract void assign(int place, int rank);

  /** Numbers the keys of all runs from {@code rank}, and returns the rank after the last. */
  static <K> int merge(List<Run<K>> runs, Comparator<? super K> order, int rank, Deadline deadline)
      throws IOException {
    PriorityQueue<Run<K>> queue = new PriorityQueue<>((a, b) -> order.compare(a.key, b.key));
    for (Run<K> run : runs) {
      if (run.place < run.end) {
        run.key = run.key(run.place);
        queue.add(run);
      }
    }
    List<Run<K>> level = new ArrayList<>();
    for (; !queue.isEmpty(); rank++) {
      if ((rank & DEADLINE_MASK) == 0) {
        deadline.check();
      }
      level.clear();
      do {
        level.add(queue.poll());
      } while (!queue.isEmpty() && order.compare(queue.peek().key, level.getFirst().key) == 0);
      for (Run<K> run : level) {
        run.assign(run.place, rank);
        if (++run.place < run.end) {
          // A lone run is compared with nothing, so its keys need not be read.
          if (level.size() + queue.size() > 1) {
            run.key = run.key(run.place);
          }
          queue.add(run);
        }
      }
    }
    return rank;
  }
}
