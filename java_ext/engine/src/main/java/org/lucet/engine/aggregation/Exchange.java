package org.lucet.engine.aggregation;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Queue;
import org.apache.lucene.util.IORunnable;
import org.lucet.engine.shard.Shards;
import org.lucet.engine.wire.Node;

/**
 * Trades the states of one request's aggregations between shards. An aggregation leaves its state
 * with what to do next, and all that wait cross together, so the rounds follow the depth of a
 * request and not its breadth. They resume in the order in which they began to wait. On a lone
 * index nothing waits, and no state is written out.
 */
final class Exchange {
  /** Each one that waits holds on to its documents. */
  private static final int MAX_WAITING = 64;

  private static final String LABEL = "aggregation";

  /** What one shard has found, and can add another's to. */
  interface Partial {
    Object[] state() throws IOException;

    void add(Node state);
  }

  /** Numbers that add up. */
  record Counts(long[] counts) implements Partial {
    @Override
    public Object[] state() {
      return new Object[] {counts};
    }

    @Override
    public void add(Node state) {
      for (int i = 0; i < counts.length; i++) {
        counts[i] += state.node(0).longValue(i);
      }
    }
  }

  /** Answers that every shard needs whole before it can go on. */
  private static final class Need {
    final IORunnable next;
    int steps;

    Need(IORunnable next) {
      this.next = next;
    }
  }

  final Shards shards;
  private final Queue<IORunnable> ready;
  private int waiting;

  /** The need that the running step serves, or null. */
  private Need current;

  Exchange(Shards shards) {
    this.shards = shards;
    ready = shards.several() ? new ArrayDeque<>() : null;
  }

  /** Hands every shard's state to {@code next}, by the end of {@link #finish}. */
  void gather(Object[] state, Shards.Receiver next) throws IOException {
    Need need = current;
    if (need != null) {
      need.steps++;
    }
    shards.post(
        LABEL,
        state,
        states -> {
          waiting--;
          ready.add(() -> step(need, () -> next.accept(states)));
        });
    if (++waiting >= MAX_WAITING) {
      finish();
    }
  }

  /**
   * The same for an aggregation's last step, which must not read the index. It takes no round of
   * its own: {@code next} may run on the first shard alone, once the read has ended.
   */
  void gatherLast(Object[] state, Shards.Receiver next) throws IOException {
    if (current != null) {
      gather(state, next);
    } else {
      shards.atEnd(LABEL, state, next);
    }
  }

  /** Runs {@code next} once {@code partial} covers all shards. */
  void total(Partial partial, IORunnable next) throws IOException {
    if (shards.several()) {
      gather(partial.state(), adding(partial, next));
    } else {
      next.run();
    }
  }

  /** The same for a last step, as in {@link #gatherLast}. */
  void totalLast(Partial partial, IORunnable next) throws IOException {
    if (shards.several()) {
      gatherLast(partial.state(), adding(partial, next));
    } else {
      next.run();
    }
  }

  void totalLast(Partial partial) throws IOException {
    totalLast(partial, () -> {});
  }

  /** Runs {@code next} once the answers that {@code begin} starts are whole on every shard. */
  void whenWhole(IORunnable begin, IORunnable next) throws IOException {
    Need need = new Need(next);
    need.steps++;
    step(need, begin);
  }

  private void step(Need need, IORunnable step) throws IOException {
    Need outer = current;
    current = need;
    step.run();
    current = null;
    if (need != null && --need.steps == 0) {
      need.next.run();
    }
    current = outer;
  }

  /** Takes all that waits as far as its last step. What it runs may call it again. */
  void finish() throws IOException {
    while (shards.several() && (waiting > 0 || !ready.isEmpty())) {
      if (ready.isEmpty()) {
        shards.exchange();
      }
      ready.remove().run();
    }
  }

  private Shards.Receiver adding(Partial partial, IORunnable next) {
    return states -> {
      for (int shard = 0; shard < states.size(); shard++) {
        if (shard != shards.self()) {
          partial.add(states.get(shard));
        }
      }
      next.run();
    };
  }
}
