package org.lucet.search;

import static org.lucet.search.Corpus.anyOf;
import static org.lucet.search.Corpus.show;
import static org.lucet.search.Corpus.word;

import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.DoubleSupplier;
import org.apache.lucene.index.FilterLeafReader;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.search.DoubleValues;
import org.apache.lucene.search.DoubleValuesSource;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.PhraseQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.RescoreTopNQuery;
import org.apache.lucene.search.ScoreDoc;
import org.apache.lucene.tests.search.CheckHits;
import org.apache.lucene.tests.search.QueryUtils;
import org.apache.lucene.tests.util.LuceneTestCase;
import org.apache.lucene.util.Bits;

public class LiveRescoreTopNQueryTest extends LuceneTestCase {
  private static final DoubleValuesSource VALUE = DoubleValuesSource.fromIntField("value");
  private static final Query ANY = anyOf(word("a"), word("b"), word("c"), word("d"));

  public void testEqualsAFullSortOfTheLiveMatches() throws IOException {
    for (int round = 0; round < 8; round++) {
      try (Corpus corpus = new Corpus(random(), 1 + random().nextInt(800))) {
        for (List<String> phrase : List.of(List.of("a"), List.of("a", "b"), List.of("absent"))) {
          ScoreDoc[] matches =
              corpus.live.stream()
                  .filter(row -> Collections.indexOfSubList(row.words(), phrase) >= 0)
                  .map(row -> new ScoreDoc(row.doc(), row.value()))
                  .toArray(ScoreDoc[]::new);
          Query inner = new PhraseQuery("text", phrase.toArray(String[]::new));
          for (int n : new int[] {1, 1 + random().nextInt(100), Integer.MAX_VALUE}) {
            String key = random().nextBoolean() ? null : "key";
            var query = new LiveRescoreTopNQuery(inner, VALUE, n, key, "keyBytes");
            List<String> expected = corpus.ranking(matches, key != null, n);
            assertEquals(expected, show(query.rewrite(corpus.searcher).hits()));
            assertEquals(expected.size(), corpus.searcher.count(query));
          }
        }
      }
    }
  }

  public void testKeepsLucenesQueryContract() throws IOException {
    try (Corpus corpus = new Corpus(random(), 300)) {
      // This check also searches each segment alone and expects the same matches: so no cut.
      QueryUtils.check(random(), new LiveRescoreTopNQuery(word("a"), VALUE, 300), corpus.searcher);
    }
  }

  public void testPruningLosesNoHit() throws IOException {
    try (Corpus corpus = new Corpus(random(), 3000)) {
      Query query = new LiveRescoreTopNQuery(word("a"), VALUE, 40, "key", null);
      CheckHits.checkTopScores(random(), anyOf(query, word("b")), corpus.searcher);
    }
  }

  public void testReadsTheInnerScores() throws IOException {
    try (Corpus corpus = new Corpus(random(), 500)) {
      Query inner = anyOf(word("b"), word("c"));
      Query query = new LiveRescoreTopNQuery(inner, DoubleValuesSource.SCORES, 20);
      assertEquals(
          show(corpus.searcher.search(inner, 20).scoreDocs),
          show(corpus.searcher.search(query, 500).scoreDocs));
    }
  }

  public void testNeverReadsTheValueOfAHiddenDocument() throws IOException {
    try (Corpus corpus = new Corpus(random(), 50)) {
      IndexSearcher searcher =
          new IndexSearcher(new AllHidden(corpus.reader.leaves().get(0).reader()));
      Query query = new LiveRescoreTopNQuery(ANY, DoubleValuesSource.constant(Double.NaN), 5);
      assertEquals(0, searcher.count(query));
    }
  }

  public void testRefusesValuesThatAreNoScores() throws IOException {
    try (Corpus corpus = new Corpus(random(), 20)) {
      for (double value : new double[] {Double.NaN, Double.POSITIVE_INFINITY, 1e39, -1e-60, -2}) {
        Query query = new LiveRescoreTopNQuery(ANY, DoubleValuesSource.constant(value), 5);
        assertEquals(
            "rescoring gave the score " + value + ", but a score must be between 0 and 3.4e38",
            expectThrows(IllegalArgumentException.class, () -> corpus.searcher.count(query))
                .getMessage());
      }
    }
  }

  public void testATimeoutThatThrowsStopsTheLoopSoon() throws IOException {
    try (Corpus corpus = new Corpus(random(), 10_000)) {
      AtomicInteger read = new AtomicInteger();
      var query = new LiveRescoreTopNQuery(ANY, new Supplied(read::incrementAndGet), 5);
      IndexSearcher searcher = new IndexSearcher(corpus.reader);
      AtomicInteger readAtLastCheck = new AtomicInteger();
      searcher.setTimeout(() -> {
        assertTrue(read.get() - readAtLastCheck.getAndSet(read.get()) <= 256);
        if (read.get() >= 7000) {
          throw new CancellationException();
        }
        return false;
      });
      expectThrows(CancellationException.class, () -> query.rewrite(searcher));
    }
  }

  public void testAResultCutShortIsFlagged() throws IOException {
    try (Corpus corpus = new Corpus(random(), 2000)) {
      AtomicInteger read = new AtomicInteger();
      var query = new LiveRescoreTopNQuery(ANY, new Supplied(read::incrementAndGet), 2000);
      IndexSearcher searcher = new IndexSearcher(corpus.reader);
      searcher.setTimeout(() -> read.get() > 300);
      assertTrue(query.rewrite(searcher).hits().length < corpus.live.size());
      assertTrue(searcher.timedOut());
    }
  }

  public void testEqualityCoversTheKeys() {
    Query query = new LiveRescoreTopNQuery(ANY, VALUE, 5);
    QueryUtils.checkEqual(query, new LiveRescoreTopNQuery(ANY, VALUE, 5, null, null));
    QueryUtils.checkUnequal(query, new LiveRescoreTopNQuery(ANY, VALUE, 5, "key", null));
    QueryUtils.checkUnequal(query, new LiveRescoreTopNQuery(ANY, VALUE, 6));
    QueryUtils.checkUnequal(query, new RescoreTopNQuery(ANY, VALUE, 5));
  }

  private static final class AllHidden extends FilterLeafReader {
    AllHidden(LeafReader in) {
      super(in);
    }

    @Override
    public Bits getLiveDocs() {
      return new Bits.MatchNoBits(maxDoc());
    }

    @Override
    public int numDocs() {
      return 0;
    }

    @Override
    public CacheHelper getCoreCacheHelper() {
      return null;
    }

    @Override
    public CacheHelper getReaderCacheHelper() {
      return null;
    }
  }

  private static final class Supplied extends DoubleValuesSource {
    private final DoubleSupplier supplier;

    Supplied(DoubleSupplier supplier) {
      this.supplier = supplier;
    }

    @Override
    public DoubleValues getValues(LeafReaderContext leaf, DoubleValues scores) {
      return new DoubleValues() {
        @Override
        public double doubleValue() {
          return supplier.getAsDouble();
        }

        @Override
        public boolean advanceExact(int doc) {
          return true;
        }
      };
    }

    @Override
    public boolean needsScores() {
      return false;
    }

    @Override
    public DoubleValuesSource rewrite(IndexSearcher searcher) {
      return this;
    }

    @Override
    public boolean isCacheable(LeafReaderContext leaf) {
      return false;
    }

    @Override
    public boolean equals(Object other) {
      return this == other;
    }

    @Override
    public int hashCode() {
      return System.identityHashCode(this);
    }

    @Override
    public String toString() {
      return "supplied";
    }
  }
}
