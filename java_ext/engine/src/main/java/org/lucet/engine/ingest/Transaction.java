package org.lucet.engine.ingest;

import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.Query;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.IOUtils;
import org.lucet.engine.control.Deadline;
import org.lucet.engine.control.Workers;
import org.lucet.engine.store.Reserved;
import org.lucet.engine.store.Session;
import org.lucet.engine.store.Snapshot;
import org.lucet.engine.store.Store;

/** The writes between taking the write lock and one commit. One thread uses it. */
public final class Transaction {
  private static final int MAX_TRACKED_IDS = 100_000;

  private final Store store;
  private final Session session;
  private final IndexWriter writer;
  private final Lanes lanes;
  private Snapshot snapshot;
  private boolean wrote;

  // The ids written since the snapshot, or null if there were too many to track. A lookup of any
  // other id needs no new reader, which would flush a segment.
  private Set<BytesRef> changedIds = new HashSet<>();
  private Confinement confinement;

  public Transaction(Store store, long lockNanos, Deadline deadline) throws IOException {
    this.store = store;
    this.session = store.writer().acquire(lockNanos, deadline);
    this.writer = session.lucene();
    this.lanes = new Lanes(session, store.commits());
  }

  /** The catalog of the commit that this transaction builds on. */
  public Map<String, String> catalog() {
    return session.catalog();
  }

  /** With a view's filter, fails at the latest in {@link #finishAdding} if the batch leaves it. */
  public void add(Batch batch, Query view, Deadline deadline) throws IOException {
    if (confinement != null && !confinement.view().equals(view)) {
      finishAdding(deadline);
    }
    if (view != null) {
      if (confinement == null) {
        confinement = new Confinement(view, read(null, deadline));
      }
      confinement.watch(batch.ids());
    }
    track(batch.ids());
    lanes.submit(batch, deadline);
    if (confinement != null && confinement.size() > MAX_TRACKED_IDS) {
      finishAdding(deadline);
    }
  }

  /** Raises whatever is wrong with the batches added so far. */
  public void finishAdding(Deadline deadline) throws IOException {
    lanes.drain(deadline);
    if (confinement != null) {
      try (Confinement ending = confinement;
          Snapshot after = read(null, deadline)) {
        confinement = null;
        ending.check(after);
      }
    }
  }

  public void delete(List<BytesRef> ids) throws IOException {
    track(ids);
    writer.deleteDocuments(ids.stream().map(id -> new Term(Reserved.ID, id)).toArray(Term[]::new));
  }

  private void track(List<BytesRef> ids) {
    wrote |= !ids.isEmpty();
    if (changedIds != null && changedIds.size() + ids.size() <= MAX_TRACKED_IDS) {
      changedIds.addAll(ids);
    } else {
      changedIds = null;
    }
  }

  /**
   * The index with this transaction's writes, right for {@code ids} or, if that is null, for every
   * document. The caller closes it.
   */
  public Snapshot read(List<BytesRef> ids, Deadline deadline) throws IOException {
    boolean outdated =
        changedIds == null
            || (ids == null ? !changedIds.isEmpty() : ids.stream().anyMatch(changedIds::contains));
    if (outdated) {
      lanes.flush(deadline);
      Snapshot old = snapshot;
      snapshot = new Snapshot(openReader(deadline), Map.of());
      changedIds = new HashSet<>();
      IOUtils.close(old);
    } else if (snapshot == null) {
      store.commits().refresh();
      snapshot = store.commits().acquire();
    }
    return snapshot.retain();
  }

  /** On a worker, since it flushes. */
  private DirectoryReader openReader(Deadline deadline) {
    AtomicReference<DirectoryReader> reader = new AtomicReference<>();
    CompletableFuture<Void> opening = Workers.start(() -> reader.set(DirectoryReader.open(writer)));
    try {
      deadline.await(opening);
    } catch (RuntimeException e) {
      opening.thenRun(() -> IOUtils.closeWhileHandlingException(reader.get()));
      throw e;
    }
    return reader.get();
  }

  /** Merges the index into one segment. */
  public void optimize(Deadline deadline) throws IOException {
    wrote = true;
    lanes.flush(deadline);
    session.optimize(deadline);
  }

  /** {@code catalog} is null if it has not changed. After an error the caller rolls back. */
  public void commit(Map<String, String> catalog, Deadline deadline) throws IOException {
    lanes.flush(deadline);
    closeReaders();
    wrote |= catalog != null;
    if (wrote) {
      session.commit(catalog, deadline);
    }
    store.writer().release(session);
  }

  /** If nothing has reached Lucene, its writer and the merges that it runs carry on. */
  public void rollback() throws IOException {
    lanes.cancel();
    closeReaders();
    if (wrote) {
      store.writer().rollback(session);
    } else {
      store.writer().release(session);
    }
  }

  private void closeReaders() {
    IOUtils.closeWhileHandlingException(snapshot, confinement);
    snapshot = null;
    confinement = null;
  }
}
