package org.lucet.view;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.search.Weight;
import org.apache.lucene.store.AlreadyClosedException;
import org.apache.lucene.util.IORunnable;
import org.lucet.view.MeteredReader.Meter;

/** What the cache computes, when, and how much of it stays. */
public class ViewCacheTest extends ViewTestCase {
  private final Meter meter = new Meter();

  private DirectoryReader metered() throws IOException {
    return closeLater(new MeteredReader(DirectoryReader.open(writer), meter));
  }

  /** Acme's filter, which tells of each segment that it is evaluated on. */
  private static Query observed(IORunnable onEvaluation) {
    return new TermQuery(new Term("tenant", "acme")) {
      @Override
      public Weight createWeight(IndexSearcher searcher, ScoreMode mode, float boost)
          throws IOException {
        onEvaluation.run();
        return super.createWeight(searcher, mode, boost);
      }
    };
  }

  private void weigh(DirectoryReader reader, Query filter) throws IOException {
    searcher(reader, filter).createWeight(COMMON_WORD, ScoreMode.COMPLETE, 1);
  }

  public void testGuardrailCountsVisibleTopLevelDocuments() throws IOException {
    stopMerges();
    addRandom(200, 10, true);
    DirectoryReader reader = reader();
    assertTrue(cache.open(reader, ACME).numDocs() > 20);
    assertFalse(cache.exceeds(reader, ACME, 20));
    assertTrue(cache.exceeds(reader, ACME, 19));
    assertFalse(cache.exceeds(reader, null, 200));
    assertTrue(cache.exceeds(reader, null, 199));
    writer.deleteDocuments(new Term("id", "d0"));
    assertFalse(cache.exceeds(reader(), ACME, 19));
  }

  public void testRacingThreadsComputeOnce() throws Exception {
    addRandom(500, 5, false);
    writer.forceMerge(1);
    DirectoryReader reader = metered();
    try (ViewCache alone = new ViewCache(1 << 20)) {
      new ViewSearcher(alone.open(reader, ACME)).createWeight(COMMON_WORD, ScoreMode.COMPLETE, 1);
    }
    int postingsForOne = meter.takePostings();
    assertEquals(100, meter.takeNorms());

    AtomicInteger evaluations = new AtomicInteger();
    CyclicBarrier start = new CyclicBarrier(4);
    Callable<ViewReader> search =
        () -> {
          start.await();
          Query filter = observed(evaluations::incrementAndGet);
          weigh(reader, filter);
          return cache.open(reader, filter);
        };
    try (ExecutorService threads = Executors.newFixedThreadPool(4)) {
      List<Future<ViewReader>> views = threads.invokeAll(List.of(search, search, search, search));
      for (Future<ViewReader> view : views) {
        assertSame(views.getFirst().get(), view.get());
      }
    }
    assertEquals(1, evaluations.get());
    assertEquals(100, meter.takeNorms());
    // Each thread may look for the term's first visible document.
    assertTrue(meter.takePostings() < postingsForOne + 60);
  }

  public void testADeletionCostsOnlyTheDeletedDocuments() throws IOException {
    addRandom(300, 2, false);
    writer.flush();
    addRandom(300, 2, false);
    writer.forceMerge(1);
    stopMerges();
    AtomicInteger evaluations = new AtomicInteger();
    Query filter = observed(evaluations::incrementAndGet);
    weigh(metered(), filter);
    meter.takeNorms();
    meter.takePostings();

    writer.deleteDocuments(new Term("id", "d10"), new Term("id", "d11"));
    DirectoryReader second = metered();
    weigh(second, filter);
    assertEquals(1, meter.takeNorms());
    assertTrue(meter.takePostings() <= 4);
    weigh(second, null);
    assertEquals(2, meter.takeNorms());
    assertTrue(meter.takePostings() <= 4);

    writer.deleteDocuments(new Term("id", "d13"));
    DirectoryReader third = metered();
    weigh(third, filter);
    assertEquals(0, meter.takeNorms() + meter.takePostings());
    weigh(third, null);
    assertEquals(1, meter.takeNorms());
    assertEquals(1, evaluations.get());
  }

  public void testWarmingPreparesNewSegmentsAndDeletions() throws Exception {
    stopMerges();
    addRandom(100, 2, false);
    DirectoryReader first = metered();
    weigh(first, ACME);
    weigh(first, null);
    addRandom(100, 2, false);
    writer.deleteDocuments(new Term("id", "d10"));
    DirectoryReader second = metered();
    meter.takeNorms();
    warmAndWait(second);
    assertTrue(meter.takeNorms() >= 50);

    long misses = cache.stats().misses();
    for (Query filter : Arrays.asList(ACME, null)) {
      assertNotNull(searcher(second, filter).collectionStatistics("body"));
    }
    assertEquals(0, meter.takeNorms());
    assertEquals(misses, cache.stats().misses());
    assertNotNull(searcher(second, ACME).collectionStatistics("title"));
    assertTrue(meter.takeNorms() > 0);
  }

  public void testAViewIsWarmedAfterAllItsSegmentsAreMergedAway() throws Exception {
    addRandom(20, 2, false);
    writer.flush();
    addRandom(20, 2, false);
    try (DirectoryReader first = DirectoryReader.open(writer)) {
      weigh(first, ACME);
    }
    writer.forceMerge(1);
    assertEquals(0, cache.stats().entries());
    warmAndWait(metered());
    assertEquals(20, meter.takeNorms());
  }

  /** All caches share one thread, so a second cache's turn comes after the first one's. */
  private void warmAndWait(DirectoryReader reader) throws Exception {
    Semaphore evaluated = new Semaphore(0);
    try (ViewCache marker = new ViewCache(1 << 20)) {
      marker.open(reader, observed(evaluated::release));
      evaluated.drainPermits();
      writer.addDocument(fields("other", ""));
      DirectoryReader later = reader();
      cache.warm(reader);
      marker.warm(later);
      assertTrue(evaluated.tryAcquire(30, TimeUnit.SECONDS));
    }
    assertEquals(1, reader.getRefCount());
  }

  public void testAFailureToWarmFailsNoSearch() throws Exception {
    Thread searching = Thread.currentThread();
    AtomicInteger failures = new AtomicInteger();
    Query filter =
        observed(() -> {
          if (Thread.currentThread() != searching) {
            failures.incrementAndGet();
            throw new IOException("disk on fire");
          }
        });
    addRandom(10, 2, false);
    cache.open(reader(), filter);
    addRandom(10, 2, false);
    DirectoryReader second = reader();
    warmAndWait(second);
    assertEquals(1, failures.get());
    assertEquals(10, cache.open(second, filter).numDocs());
  }

  public void testEntriesGoWithTheirReadersAndSegments() throws IOException {
    stopMerges();
    addRandom(50, 2, true);
    writer.deleteDocuments(new Term("id", "d4"));
    writer.close();
    DirectoryReader reader = DirectoryReader.open(directory);
    for (Query query : new RandomQueries(random()).draw()) {
      searcher(reader, ACME).search(query, 3);
      searcher(reader, null).search(query, 3);
    }
    assertTrue(cache.stats().bytes() > 0);
    assertEquals(1, reader.getRefCount());
    reader.close();
    assertEquals(0, cache.stats().entries());
    assertEquals(0, cache.stats().bytes());
    assertEquals(0, cache.stats().evictions());
    expectThrows(AlreadyClosedException.class, () -> cache.open(reader, ACME));
  }

  public void testClosingAViewOrTheCacheHarmsNoSearch() throws IOException {
    addRandom(20, 2, false);
    DirectoryReader reader = reader();
    ViewReader view = cache.open(reader, ACME);
    view.close();
    assertSame(view, cache.open(reader, Corpus.tenant("acme")));
    cache.close();
    assertEquals(0, cache.stats().bytes());
    assertTrue(new ViewSearcher(view).search(COMMON_WORD, 1).scoreDocs.length > 0);
    assertEquals(0, cache.stats().bytes());
    expectThrows(AlreadyClosedException.class, () -> cache.open(reader, ACME));
  }

  public void testTenThousandTenantsStaySmallAndWithinTheBound() throws IOException {
    int tenants = 10_000;
    for (int i = 0; i < 4 * tenants; i++) {
      writer.addDocument(fields("t" + i % tenants, "wb"));
    }
    writer.forceMerge(1);
    DirectoryReader reader = reader();
    searcher(reader, Corpus.tenant("t0")).search(COMMON_WORD, 1);
    long one = cache.stats().bytes();
    searcher(reader, Corpus.tenant("t1")).search(COMMON_WORD, 1);
    assertTrue("smaller than a bit set", cache.stats().bytes() - one < reader.maxDoc() / 8);

    cache = closeLater(new ViewCache(1 << 20));
    ViewReader busy = cache.open(reader, Corpus.tenant("t0"));
    for (int i = 0; i < tenants; i++) {
      ViewSearcher view = searcher(reader, Corpus.tenant("t" + i));
      assertEquals(4, view.search(COMMON_WORD, 10).scoreDocs.length);
      assertTrue(cache.stats().bytes() <= 1 << 20);
      assertSame(busy, cache.open(reader, Corpus.tenant("t0")));
    }
    assertTrue(cache.stats().evictions() > tenants);
    assertTrue(cache.stats().hits() >= tenants);
  }

  public void testTermStatisticsDoNotPushTheirViewOut() throws IOException {
    List<String> words = new ArrayList<>();
    for (int i = 0; i < 2000; i++) {
      words.add("x" + i);
    }
    for (int i = 0; i < 40; i++) {
      writer.addDocument(fields(i % 2 == 0 ? "acme" : "other", String.join(" ", words)));
    }
    cache = closeLater(new ViewCache(50_000));
    ViewReader view = cache.open(reader(), ACME);
    for (String word : words) {
      assertEquals(20, view.docFreq(new Term("body", word)));
    }
    assertEquals(0, cache.stats().evictions());
  }
}
