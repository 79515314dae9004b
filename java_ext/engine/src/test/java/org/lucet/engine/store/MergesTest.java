package org.lucet.engine.store;

import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.lucene.document.Document;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.NoMergePolicy;
import org.apache.lucene.store.FilterDirectory;
import org.apache.lucene.store.IOContext;
import org.apache.lucene.store.IndexOutput;
import org.lucet.engine.control.Failure;
import org.lucet.engine.ingest.Transaction;

public class MergesTest extends StoreTestCase {
  private void assertFailsNoWrite(String step, int perSegment) throws IOException {
    AtomicInteger strikes = new AtomicInteger();
    fault =
        stack ->
            stack.contains("doMerge")
                && stack.contains(step)
                && stack.contains("writeBytes")
                && strikes.incrementAndGet() > 0;
    Session first = session();
    write(transaction -> {
      for (int i = 0; i < 14; i++) {
        String prefix = "doc".repeat(10_000) + i + "-";
        add(transaction, IntStream.range(0, perSegment).mapToObj(n -> prefix + n).toList());
        transaction.read(null, deadline()).close();
      }
    });
    assertTrue(deadline().await(() -> strikes.get() > 0 && !first.isMerging(), PATIENCE));
    assertNull(first.lucene().getTragicException());
    assertEquals(14 * perSegment, committed(disk).size());

    Exception error = expectThrows(Exception.class, () -> write(t -> t.optimize(deadline())));
    assertEquals(Failure.Kind.STORAGE, Failure.of(error, Failure.Kind.QUERY).kind());
    fault = null;
    write(transaction -> transaction.optimize(deadline()));
    assertEquals(1, segments());
  }

  public void testMergeThatCannotWriteFailsOnlyOptimize() throws IOException {
    assertFailsNoWrite("mergeTerms", 8); // A smaller merge makes its parts in memory.
  }

  public void testMergeThatCannotWriteItsCompoundFileFailsOnlyOptimize() throws IOException {
    assertFailsNoWrite("createCompoundFile", 1);
  }

  public void testMergeThatCannotWriteItsInfoFailsOnlyOptimize() throws IOException {
    assertFailsNoWrite("writeSegmentInfo", 1);
  }

  private Session session() throws IOException {
    Session session = store.writer().acquire(PATIENCE, deadline());
    store.writer().release(session);
    return session;
  }

  public void testRollbackBeforeAnyChangeKeepsTheWriter() throws IOException {
    Transaction refused = new Transaction(store, PATIENCE, deadline());
    var ended = store.writer().ended();
    synchronized (store.writer()) { // Keeps the idle timer out.
      refused.rollback();
      assertSame(ended, store.writer().ended());
    }
  }

  public void testRollbackAndCloseDoNotWaitForAMergeThatIsStuck() throws IOException {
    CompletableFuture<Void> stuck = new CompletableFuture<>();
    CompletableFuture<Void> freed = new CompletableFuture<>();
    close();
    store =
        attach(
            new FilterDirectory(disk) {
              @Override
              public IndexOutput createOutput(String name, IOContext context) throws IOException {
                if (context.context() == IOContext.Context.MERGE) {
                  stuck.complete(null);
                  freed.join();
                }
                return in.createOutput(name, context);
              }
            });
    store.open();
    try {
      Transaction transaction = new Transaction(store, PATIENCE, deadline());
      for (int i = 0; !stuck.isDone(); i++) {
        add(transaction, List.of("doc" + i));
        transaction.read(null, deadline()).close();
      }
      transaction.rollback();
      store.close(0, deadline());
      assertFalse(store.writer().ended().isDone());
    } finally {
      freed.complete(null);
    }
    store.writer().ended().join();
    assertEquals(Set.of(), committed(disk));
  }

  public void testWriteToACrowdedIndexWaitsForMerges() throws IOException {
    close();
    var config = store.layout().writerConfig().setMergePolicy(NoMergePolicy.INSTANCE);
    try (IndexWriter plain = new IndexWriter(disk, config)) {
      for (int i = 0; i < MergeBudget.MAX_SMALL_SEGMENTS + 5; i++) {
        plain.addDocument(new Document());
        plain.flush();
      }
      plain.commit();
    }
    store =
        attach(
            new FilterDirectory(disk) {
              @Override
              public IndexOutput createOutput(String name, IOContext context) throws IOException {
                // Outlasts a commit that would not wait.
                if (context.context() == IOContext.Context.MERGE && name.endsWith(".si")) {
                  LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(800));
                }
                return in.createOutput(name, context);
              }
            });
    store.open();
    add("one");
    assertTrue(segments() <= MergeBudget.MAX_SMALL_SEGMENTS + 1);
  }
}
