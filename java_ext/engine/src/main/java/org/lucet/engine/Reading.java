package org.lucet.engine;

import java.io.IOException;
import java.util.List;
import org.apache.lucene.search.Query;
import org.apache.lucene.util.BytesRef;
import org.lucet.engine.analysis.Tokens;
import org.lucet.engine.control.Deadline;
import org.lucet.engine.control.Failure;
import org.lucet.engine.foreign.Handles;
import org.lucet.engine.ingest.Transaction;
import org.lucet.engine.query.Queries;
import org.lucet.engine.query.Searcher;
import org.lucet.engine.search.Matches;
import org.lucet.engine.search.Search;
import org.lucet.engine.shard.Shards;
import org.lucet.engine.store.Snapshot;
import org.lucet.engine.store.Store;
import org.lucet.engine.suggest.Completion;
import org.lucet.engine.suggest.Spelling;
import org.lucet.engine.terms.TermTables;
import org.lucet.engine.vector.SegmentCopy;
import org.lucet.engine.wire.Node;
import org.lucet.engine.words.Words;
import org.lucet.view.ViewReader;
import org.lucet.view.ViewSearcher;

/**
 * One call that reads through a view: {@code ["read", snapshot, catalog revision, view, ids,
 * operation]}. The view is null or {@code [filter, the guardrail or null]}. {@code ids}, unless
 * null, are the only documents that the operation can match.
 */
final class Reading {
  private static final long LATEST = 0;
  private static final long TRANSACTION = -1;
  private static final int DELETE_PAGE = 4096;

  private final Store store;
  private final Transaction transaction;
  private final Deadline deadline;
  private final Snapshot snapshot;
  private final Shards shards;
  private final ViewReader view;
  private final boolean ranked;

  private Reading(
      Store store,
      Transaction transaction,
      Deadline deadline,
      Snapshot snapshot,
      Node view,
      Shards shards)
      throws IOException {
    this.store = store;
    this.transaction = transaction;
    this.deadline = deadline;
    this.snapshot = snapshot;
    Query filter = view == null ? null : Queries.filter(view.node(0));
    this.shards = shards;
    this.view = store.views().open(snapshot.reader(), filter);
    this.ranked = view == null || !view.has(1) || !exceeds(filter, view.longValue(1));
  }

  private boolean exceeds(Query filter, long guardrail) throws IOException {
    return shards.several()
        ? shards.sum("visible documents", view.numTopLevelDocs()) > guardrail
        : store.views().exceeds(snapshot.reader(), filter, guardrail);
  }

  static Object run(
      Node request, Store store, Transaction transaction, Deadline deadline, Shards shards)
      throws IOException {
    try (Snapshot snapshot = snapshot(request, store, transaction, deadline)) {
      if (request.longValue(1) == LATEST && !snapshot.hasRevision(request.string(2))) {
        throw new Failure(Failure.Kind.STALE, "the catalog has changed");
      }
      return new Reading(store, transaction, deadline, snapshot, request.node(3), shards)
          .run(request.node(5));
    }
  }

  private static Snapshot snapshot(
      Node request, Store store, Transaction transaction, Deadline deadline) throws IOException {
    long source = request.longValue(1);
    if (source == LATEST) {
      return store.commits().latest();
    }
    return source == TRANSACTION
        ? transaction.read(request.has(4) ? request.terms(4) : null, deadline)
        : store.held(source, Snapshot.class).retain();
  }

  private Object run(Node operation) throws IOException {
    if (operation.kind().equals("search")) {
      return new Object[] {ranked, search(operation.node(1))};
    }
    Searcher searcher = searcher(deadline, shards);
    return switch (operation.kind()) {
      case "hold" -> store.hold(snapshot.retain());
      case "count" -> searcher.count(searcher.build(operation.node(1)));
      case "get" -> matches(operation, searcher).next(1, operation.node(2), searcher);
      case "scan" -> store.hold(matches(operation, searcher));
      case "scan_page" ->
          store
              .held(operation.longValue(1), Matches.class)
              .next(operation.integer(2), operation.node(3), searcher);
      case "analyze" -> Tokens.describe(operation, deadline);
      case "suggest" -> Spelling.corrections(operation, searcher);
      case "complete" -> Completion.complete(operation, searcher);
      case "terms" -> TermTables.terms(operation, searcher);
      case "postings" -> TermTables.postings(operation, searcher);
      case "term_vectors" -> TermTables.termVectors(operation, searcher);
      case "warm" -> {
        Words.warm(searcher, deadline);
        SegmentCopy.warm(view, deadline);
        yield null;
      }
      case "lend" -> lend();
      case "delete" -> delete(matches(operation, searcher), searcher);
      default -> throw new IllegalStateException("unknown read " + operation.kind());
    };
  }

  /** Without a deadline, which belongs to one call on one thread. */
  private long lend() {
    ViewSearcher lent = new ViewSearcher(view);
    lent.setSimilarity(store.layout().similarity());
    return Handles.put(lent);
  }

  private Searcher searcher(Deadline until, Shards line) throws IOException {
    return new Searcher(view, store.layout().similarity(), until, ranked, line);
  }

  private Object[] search(Node plans) throws IOException {
    Object[] results = new Object[plans.size()];
    if (results.length == 1) {
      results[0] = searchOne(plans.node(0), shards);
    } else {
      shards.forEach(
          results.length, deadline, (i, line) -> results[i] = searchOne(plans.node(i), line));
    }
    return results;
  }

  private Object searchOne(Node plan, Shards line) throws IOException {
    Deadline until = plan.has(2) ? deadline.within(plan.longValue(2)) : deadline;
    line.waitUntil(until);
    Object result = Search.run(plan, searcher(until, line));
    until.check();
    return result;
  }

  private static Matches matches(Node operation, Searcher searcher) throws IOException {
    return new Matches(searcher.build(operation.node(1)), searcher);
  }

  private int delete(Matches matches, Searcher searcher) throws IOException {
    List<BytesRef> ids;
    while (!(ids = matches.nextIds(DELETE_PAGE, searcher)).isEmpty()) {
      deadline.check();
      transaction.delete(ids);
    }
    return matches.count();
  }
}
