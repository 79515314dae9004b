package org.lucet.engine.shard;

import java.io.IOException;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.apache.lucene.util.IORunnable;
import org.lucet.engine.control.Deadline;
import org.lucet.engine.control.Failure;
import org.lucet.engine.control.Workers;
import org.lucet.engine.wire.Node;

/**
 * One shard's part in one read. Its threads are called lanes, and a round ends when all of them
 * have parked or ended. Thread-safe.
 */
final class Conversation {
  private record Reply(String kind, List<Parcel> parcels, Object answer) {}

  final int self;
  final int count;
  private final long patienceNanos;
  private final Deadline deadline = new Deadline(null);
  private final SortedMap<Integer, List<Parcel>> parked = new TreeMap<>();
  private int running = 1;
  private String roundKind = "gather";
  private CompletableFuture<Reply> reply = new CompletableFuture<>();
  private CompletableFuture<Void> resumed = new CompletableFuture<>();
  private Throwable failure;

  Conversation(int self, int count, long patienceNanos) {
    this.self = self;
    this.count = count;
    this.patienceNanos = patienceNanos;
  }

  /** The first lane. */
  void run(Conversations.Read read) {
    try {
      Shards shards = new Shards(this, 0, deadline);
      Object answer = read.run(shards, deadline);
      List<Parcel> last = shards.last();
      if (last.isEmpty()) {
        end(new Reply("done", null, answer));
      } else if (self > 0) {
        end(new Reply("merge", last, null));
      } else {
        synchronized (this) {
          roundKind = "merge";
        }
        exchange(0, last, deadline);
        end(new Reply("done", null, answer));
      }
    } catch (IOException | RuntimeException | Error e) {
      fail(e);
    }
  }

  private synchronized void end(Reply last) {
    reply.complete(last);
  }

  /** Ends every lane, running or parked. The first reason is the one that is reported. */
  synchronized void fail(Throwable reason) {
    if (failure == null) {
      failure = reason;
      reply.completeExceptionally(reason);
      resumed.completeExceptionally(reason);
      deadline.cancel(new Failure(Failure.Kind.CLOSED, "the read was abandoned"));
    }
  }

  CompletableFuture<Void> fork(IORunnable lane) {
    changeRunning(1);
    return Workers.start(() -> {
      try {
        lane.run();
        changeRunning(-1);
      } catch (IOException | RuntimeException | Error e) {
        fail(e);
      }
    });
  }

  /** Returns or throws only when no other lane is left to use the snapshot. */
  void join(CompletableFuture<Void> lanes) {
    changeRunning(-1);
    lanes.join();
    changeRunning(1);
    deadline.check();
  }

  void exchange(int lane, List<Parcel> parcels, Deadline until) throws IOException {
    CompletableFuture<Void> round;
    synchronized (this) {
      round = resumed;
      parked.put(lane, parcels);
      changeRunning(-1);
    }
    until.within(patienceNanos).await(round);
    for (Parcel parcel : parcels) {
      parcel.deliver();
    }
  }

  private synchronized void changeRunning(int by) {
    running += by;
    if (running == 0 && !parked.isEmpty()) {
      reply.complete(new Reply(roundKind, parkedParcels(), null));
    }
  }

  private List<Parcel> parkedParcels() {
    return parked.values().stream().flatMap(List::stream).toList();
  }

  /** False if the read has ended meanwhile. */
  synchronized boolean resume(Node states) throws IOException {
    if (failure != null || running > 0) {
      return false;
    }
    Parcel.unpack(states, parkedParcels());
    running = parked.size();
    parked.clear();
    reply = new CompletableFuture<>();
    CompletableFuture<Void> round = resumed;
    resumed = new CompletableFuture<>();
    round.complete(null);
    return true;
  }

  /** Waits for the end of the round. */
  Object[] reply(Deadline caller) throws IOException {
    CompletableFuture<Reply> awaited;
    synchronized (this) {
      awaited = reply;
    }
    Reply given = caller.await(awaited);
    return new Object[] {
      given.kind, given.parcels == null ? given.answer : Parcel.pack(given.parcels)
    };
  }
}
