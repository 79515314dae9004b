package org.lucet.engine.shard;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongConsumer;
import org.apache.lucene.util.IOFunction;
import org.lucet.engine.control.Deadline;
import org.lucet.engine.control.Workers;
import org.lucet.engine.wire.Node;

/**
 * One thread's line to the other shards of its read. A state is an array of whatever has a wire
 * form, and comes back as a node. Callers check {@link #several} first, so that a lone index builds
 * no state.
 */
public final class Shards {
  public static final Shards ONE = new Shards(null, 0, null);

  /** How many tasks share their rounds. Each has a thread. */
  private static final int MAX_LANES = 128;

  /** Takes every shard's state, this one's included, in shard order. */
  public interface Receiver {
    void accept(List<Node> states) throws IOException;
  }

  /** One of several numbered tasks, with its own line to the other shards. */
  public interface Task {
    void run(int index, Shards shards) throws IOException;
  }

  private final Conversation conversation;
  private final int lane;
  private final List<Parcel> posted = new ArrayList<>();
  private final List<Parcel> last = new ArrayList<>();
  private Deadline deadline;

  Shards(Conversation conversation, int lane, Deadline deadline) {
    this.conversation = conversation;
    this.lane = lane;
    this.deadline = deadline;
  }

  public boolean several() {
    return conversation != null;
  }

  public int count() {
    return several() ? conversation.count : 1;
  }

  /** This shard's place in every list of states. */
  public int self() {
    return several() ? conversation.self : 0;
  }

  /** Numbers a document of this shard apart from those of the others. */
  public long docNumber(int doc) {
    return (long) doc * count() + self();
  }

  /** The doc id behind a {@link #docNumber}, or -1 if it is another shard's. */
  public int ownDoc(long number) {
    return number % count() == self() ? (int) (number / count()) : -1;
  }

  /** From now on, waiting for other shards ends with this deadline. */
  public void waitUntil(Deadline until) {
    if (several()) {
      deadline = until;
    }
  }

  /** Every shard's state, in one round. */
  public List<Node> gather(String label, Object... state) throws IOException {
    List<Node> all = new ArrayList<>();
    post(label, state, all::addAll);
    exchange();
    return all;
  }

  public long sum(String label, long own) throws IOException {
    return several() ? total(gather(label, own)) : own;
  }

  /** The sum of states that each hold one number. */
  public static long total(List<Node> states) {
    return states.stream().mapToLong(state -> state.longValue(0)).sum();
  }

  /** A gather that shares the next round. */
  public void post(String label, Object[] state, Receiver receiver) {
    posted.add(parcel(label, state, receiver));
  }

  /** Runs a round, if anything has been posted. */
  public void exchange() throws IOException {
    if (!posted.isEmpty()) {
      List<Parcel> parcels = List.copyOf(posted);
      posted.clear();
      conversation.exchange(lane, parcels, deadline);
    }
  }

  /**
   * A gather that only the first shard receives, once the read is over and its snapshot closed. The
   * receiver completes the answer in place. All such gathers share the read's last round.
   */
  public void atEnd(String label, Object[] state, Receiver receiver) {
    last.add(parcel(label, state, receiver));
  }

  /** As {@link #atEnd}, for a sum. A lone index receives its own number at once. */
  public void sumAtEnd(String label, long own, LongConsumer receiver) {
    if (several()) {
      atEnd(label, new Object[] {own}, states -> receiver.accept(total(states)));
    } else {
      receiver.accept(own);
    }
  }

  /** An array that {@link #atEnd} fills with the first {@code length} items of a merge. */
  public Object[] merged(
      String label, Object[] state, int length, IOFunction<List<Node>, Object[]> merge) {
    Object[] answer = new Object[length];
    atEnd(label, state, states -> System.arraycopy(merge.apply(states), 0, answer, 0, length));
    return answer;
  }

  List<Parcel> last() {
    return last;
  }

  private Parcel parcel(String label, Object[] state, Receiver receiver) {
    if (!several()) {
      throw new IllegalStateException("a lone index has no one to send " + label + " to");
    }
    return new Parcel(lane + " " + label, state, receiver);
  }

  /** As {@link Workers#forEach}. The tasks share their rounds, and cannot call this in turn. */
  public void forEach(int count, Deadline until, Task task) throws IOException {
    if (!several()) {
      Workers.forEach(count, until, i -> task.run(i, this));
      return;
    }
    Shards[] lanes = new Shards[Math.min(count, MAX_LANES)];
    CompletableFuture<?>[] running = new CompletableFuture<?>[lanes.length];
    for (int i = 0; i < lanes.length; i++) {
      Shards own = lanes[i] = new Shards(conversation, i + 1, until);
      running[i] =
          conversation.fork(() -> {
            for (int index = own.lane - 1; index < count; index += lanes.length) {
              task.run(index, own);
            }
          });
    }
    conversation.join(CompletableFuture.allOf(running));
    for (Shards each : lanes) {
      last.addAll(each.last);
    }
  }
}
