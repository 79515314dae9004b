package org.lucet.engine.ingest;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.Term;
import org.apache.lucene.internal.hppc.IntArrayList;
import org.apache.lucene.internal.hppc.LongHashSet;
import org.apache.lucene.store.AlreadyClosedException;
import org.apache.lucene.util.BytesRef;
import org.lucet.engine.control.Deadline;
import org.lucet.engine.control.Workers;
import org.lucet.engine.store.Commits;
import org.lucet.engine.store.Layout;
import org.lucet.engine.store.Reserved;
import org.lucet.engine.store.Session;
import org.lucet.engine.store.Snapshot;

/**
 * Indexes batches on several threads while Python prepares the next. Any free lane takes the next
 * part of a batch, so one that flushes holds up no other. Of two documents with one id the later
 * wins: in one batch they share a part, and otherwise the later waits for the other's batch.
 */
final class Lanes {
  // More lanes make more segments, and Python cannot feed them.
  private static final int LANES = Math.min(Workers.CORES, 8);
  private static final int MIN_PARALLEL_ROWS = 256;
  private static final int MAX_INLINE_BYTES = 1 << 20;
  private static final long MAX_QUEUED_BYTES = Runtime.getRuntime().maxMemory() / 64;
  private static final Hasher64 HASHER = Hashing.komihash5_0();

  /** A batch that may not be in the writer yet. */
  private record Queued(LongHashSet ids, int bytes, CompletableFuture<Void> written) {}

  private final IndexWriter writer;
  private final Session session;
  private final Commits commits;
  private final Semaphore free = new Semaphore(LANES, true);
  private final List<Queued> queue = new ArrayList<>();

  private int lanes = LANES;
  private boolean unflushed;
  private long submittedBytes;
  private volatile boolean cancelled;

  Lanes(Session session, Commits commits) {
    this.writer = session.lucene();
    this.session = session;
    this.commits = commits;
  }

  /** Returns once there is room for another batch. */
  void submit(Batch batch, Deadline deadline) throws IOException {
    submittedBytes += batch.bytes();
    writer.getConfig().setUseCompoundFile(submittedBytes >> 20 < Layout.MAX_COMPOUND_MB * LANES);
    Table table = batch.table(session.inverter());
    int rows = batch.ids().size();
    if (rows < MIN_PARALLEL_ROWS && !unflushed && isBrief(batch)) {
      writeInline(batch, table, deadline);
      return;
    }
    if (lanes > 1 && table.hasFloatVectors()) {
      // Each segment has its own graph to search. A flush builds it on all cores.
      drain(deadline);
      free.acquireUninterruptibly(LANES - 1);
      lanes = 1;
    }
    Garbage.collectIfPlenty();
    unflushed = true;
    queue.add(start(batch, table));
    while (isFull(deadline)) {
      deadline.await(CompletableFuture.anyOf(futures(queue)));
    }
  }

  /** The caller's thread takes no long document and no flush, as Ctrl-C could not end them. */
  private boolean isBrief(Batch batch) {
    double bufferBytes = writer.getConfig().getRAMBufferSizeMB() * (1 << 20);
    return batch.bytes() < MAX_INLINE_BYTES && writer.ramBytesUsed() < bufferBytes / 2;
  }

  /** A new id needs no delete, for which Lucene would open every segment. */
  private void writeInline(Batch batch, Table table, Deadline deadline) throws IOException {
    try (Snapshot earlier = session.earlier(commits)) {
      for (int row = 0; row < batch.ids().size(); row++) {
        deadline.check();
        BytesRef id = batch.ids().get(row);
        boolean isNew =
            session.written().add(hash(id))
                && earlier.reader().docFreq(new Term(Reserved.ID, id)) == 0;
        batch.write(table, row, isNew, writer);
      }
    }
  }

  private static long hash(BytesRef id) {
    return HASHER.hashBytesToLong(id.bytes, id.offset, id.length);
  }

  private Queued start(Batch batch, Table table) {
    int rows = batch.ids().size();
    LongHashSet ids = new LongHashSet(rows);
    boolean[] isNew = new boolean[rows];
    // The second half are the parts that wait.
    IntArrayList[] parts = new IntArrayList[2 * LANES];
    Arrays.setAll(parts, part -> new IntArrayList());
    List<Queued> awaited = new ArrayList<>();
    for (int row = 0; row < rows; row++) {
      long hash = hash(batch.ids().get(row));
      ids.add(hash);
      boolean unwritten = session.written().add(hash);
      isNew[row] = unwritten && session.beganEmpty();
      boolean waits = !unwritten && findEarlier(hash, awaited);
      parts[(int) (hash >>> 48) % lanes + (waits ? LANES : 0)].add(row);
    }
    CompletableFuture<Void> earlier = CompletableFuture.allOf(futures(awaited));
    List<CompletableFuture<Void>> written = new ArrayList<>();
    for (int i = 0; i < parts.length; i++) {
      IntArrayList part = parts[i];
      if (!part.isEmpty()) {
        var after = i < LANES ? CompletableFuture.allOf() : earlier;
        written.add(Workers.after(after, () -> write(batch, table, part, isNew)));
      }
    }
    return new Queued(
        ids, batch.bytes(), CompletableFuture.allOf(written.toArray(CompletableFuture<?>[]::new)));
  }

  /** Adds the last queued batch that has an id to {@code found}, if there is one. */
  private boolean findEarlier(long hash, List<Queued> found) {
    for (Queued earlier : queue.reversed()) {
      if (earlier.ids.contains(hash)) {
        if (found.stream().noneMatch(each -> each == earlier)) {
          found.add(earlier);
        }
        return true;
      }
    }
    return false;
  }

  private void write(Batch batch, Table table, IntArrayList rows, boolean[] isNew)
      throws IOException {
    free.acquireUninterruptibly();
    try {
      for (int i = 0; i < rows.size() && !cancelled; i++) {
        batch.write(table, rows.get(i), isNew[rows.get(i)], writer);
      }
    } finally {
      free.release();
    }
  }

  /** Drops the batches that are done, and throws if one failed. */
  private boolean isFull(Deadline deadline) {
    for (Queued batch : List.copyOf(queue)) {
      if (batch.written.isDone()) {
        deadline.await(batch.written);
        queue.removeIf(each -> each == batch);
      }
    }
    long bytes = queue.stream().mapToLong(Queued::bytes).sum();
    return queue.size() > 2 * LANES || (queue.size() > 1 && bytes > MAX_QUEUED_BYTES);
  }

  private static CompletableFuture<?>[] futures(List<Queued> batches) {
    return batches.stream().map(Queued::written).toArray(CompletableFuture<?>[]::new);
  }

  /** Waits until every submitted document is in the writer. */
  void drain(Deadline deadline) {
    deadline.await(CompletableFuture.allOf(futures(queue)));
    queue.clear();
    if (cancelled) {
      throw new AlreadyClosedException("the write was rolled back");
    }
  }

  /** Writes the lanes' segments side by side; a commit would write them one after another. */
  void flush(Deadline deadline) {
    if (unflushed) {
      drain(deadline);
      CompletableFuture<?>[] flushes = new CompletableFuture<?>[LANES];
      Arrays.setAll(flushes, lane -> Workers.start(writer::flushNextBuffer));
      deadline.await(CompletableFuture.allOf(flushes));
      drain(deadline);
      unflushed = false;
    }
  }

  /** Does not wait: a lane may be deep in a flush, which the writer's rollback ends. */
  void cancel() {
    cancelled = true;
  }
}
