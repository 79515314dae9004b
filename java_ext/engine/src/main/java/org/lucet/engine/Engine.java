package org.lucet.engine;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import org.apache.lucene.search.Query;
import org.lucet.engine.analysis.Analyzers;
import org.lucet.engine.control.Baton;
import org.lucet.engine.control.Deadline;
import org.lucet.engine.control.Failure;
import org.lucet.engine.control.Workers;
import org.lucet.engine.foreign.Foreign;
import org.lucet.engine.ingest.Batch;
import org.lucet.engine.ingest.Transaction;
import org.lucet.engine.query.Expressions;
import org.lucet.engine.query.Queries;
import org.lucet.engine.query.Syntax;
import org.lucet.engine.shard.Conversations;
import org.lucet.engine.shard.Shards;
import org.lucet.engine.store.Snapshot;
import org.lucet.engine.store.Store;
import org.lucet.engine.wire.Node;
import org.lucet.engine.wire.Wire;

/** What Python calls: one index, with bytes in and bytes out. Thread-safe. */
public final class Engine {
  private static final Set<String> READS =
      Set.of(
          "read",
          "shard_read",
          "shard_resume",
          "open",
          "refresh",
          "catalog",
          "stats",
          "begin",
          "check",
          "survey",
          "present");

  private final Runnable signalHandlers;
  private final Conversations conversations = new Conversations();
  private volatile Store store;

  // Python lets only the thread that began it use it.
  private volatile Transaction transaction;

  /** {@code signalHandlers} enters Python, which lets its pending signal handlers run. */
  public Engine(Runnable signalHandlers) {
    this.signalHandlers = signalHandlers;
  }

  /** Throws only {@link Failure}, or what a signal handler raised. */
  public byte[] call(byte[] message, boolean onMainThread) {
    Deadline deadline = new Deadline(onMainThread ? signalHandlers : null);
    String kind = "";
    Baton.putDown();
    try {
      Node request = Wire.decode(message);
      kind = request.kind();
      byte[] reply = Wire.encode(answer(request, message.length, deadline));
      Baton.pickUp();
      return reply;
    } catch (IOException | RuntimeException | Error error) {
      throw report(error, kind, deadline);
    }
  }

  private RuntimeException report(Throwable error, String request, Deadline deadline) {
    Failure failure =
        Failure.of(error, request.equals("add") ? Failure.Kind.DOCUMENT : Failure.Kind.QUERY);
    if (store != null) {
      failure = store.diagnose(failure, READS.contains(request), deadline);
    }
    return failure.kind() == Failure.Kind.INTERRUPTED
        ? (RuntimeException) failure.getCause()
        : failure;
  }

  private Object answer(Node request, int bytes, Deadline deadline) throws IOException {
    return switch (request.kind()) {
      case "read" -> read(request, deadline);
      case "shard_read" ->
          conversations.start(
              request,
              (shards, own) -> Reading.run(request.node(5), store, null, own, shards),
              deadline);
      case "shard_resume" -> conversations.resume(request, deadline);
      case "shard_reads" -> conversations.size();
      case "info" -> Environment.describe();
      case "variables" -> Expressions.compile(request.string(1)).variables;
      case "define_analyzer" -> Analyzers.define(request);
      case "parse" -> Syntax.leaves(request.node(1));
      case "create" -> store.create(request.stringMap(1), request.longValue(2), deadline);
      case "catalog" -> catalog();
      case "survey" -> Foreign.survey(store);
      case "stats" -> store.stats();
      case "check" -> store.check(deadline);
      case "begin" -> begin(request.longValue(1), deadline);
      default -> {
        perform(request, bytes, deadline);
        yield null;
      }
    };
  }

  private void perform(Node request, int bytes, Deadline deadline) throws IOException {
    switch (request.kind()) {
      case "attach" -> store = new Store(request.has(1) ? Path.of(request.string(1)) : null);
      case "layout" -> store.layout().update(request.node(1));
      case "open" -> store.open();
      case "exact_lengths" -> store.measureLengths();
      case "present" -> Foreign.present(request, store, deadline);
      case "refresh" -> store.commits().refresh();
      case "release" -> store.release(request.longValue(1));
      case "shard_abandon" -> conversations.abandon(request.string(1));
      case "close" -> {
        conversations.abandonAll();
        store.close(request.longValue(1), deadline);
      }
      case "settle" -> store.settle(request.longValue(1), deadline);
      case "backup" -> store.backup(Path.of(request.string(1)), deadline);
      case "sync_entry" -> Store.syncEntry(Path.of(request.string(1)));
      case "add" -> add(request, bytes, deadline);
      case "optimize" -> transaction.optimize(deadline);
      case "commit" -> {
        transaction.commit(request.has(1) ? request.stringMap(1) : null, deadline);
        transaction = null;
      }
      case "rollback" -> rollback();
      default -> throw new IllegalStateException("unknown request " + request.kind());
    }
  }

  /**
   * Lucene matches a pattern against millions of terms in one step, which no deadline can enter. So
   * a worker takes that read, and Ctrl-C leaves it to end alone. A transaction's own reads, from a
   * negative source, must not outlive the call.
   */
  private Object read(Node request, Deadline deadline) throws IOException {
    if (!deadline.runsSignalHandlers() || request.longValue(1) < 0 || !hasPattern(request)) {
      return Reading.run(request, store, transaction, deadline, Shards.ONE);
    }
    Object[] answer = new Object[1];
    deadline.await(
        Workers.start(() -> answer[0] = Reading.run(request, store, null, deadline, Shards.ONE)));
    return answer[0];
  }

  private static boolean hasPattern(Node plan) {
    for (int i = 0; i < plan.size(); i++) {
      Object item = plan.get(i);
      if (item instanceof Node child
          ? hasPattern(child)
          : i == 0 && ("wildcard".equals(item) || "regexp".equals(item))) {
        return true;
      }
    }
    return false;
  }

  private Map<String, String> catalog() throws IOException {
    try (Snapshot snapshot = store.commits().latest()) {
      return snapshot.catalog();
    }
  }

  private Map<String, String> begin(long lockNanos, Deadline deadline) throws IOException {
    rollback(); // In case the last one's own was cut short.
    transaction = new Transaction(store, lockNanos, deadline);
    return transaction.catalog();
  }

  /** {@code ["add", batch or null, view filter or null]}; a null batch ends the add. */
  private void add(Node request, int bytes, Deadline deadline) throws IOException {
    if (request.has(1)) {
      Query view = request.has(2) ? Queries.filter(request.node(2)) : null;
      transaction.add(new Batch(request.node(1), bytes), view, deadline);
    } else {
      transaction.finishAdding(deadline);
    }
  }

  private void rollback() throws IOException {
    Transaction ending = transaction;
    if (ending != null) {
      ending.rollback();
      transaction = null;
    }
  }
}
