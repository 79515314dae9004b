package org.lucet.engine.words;

import com.carrotsearch.randomizedtesting.annotations.ThreadLeakScope;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.core.WhitespaceAnalyzer;
import org.apache.lucene.analysis.custom.CustomAnalyzer;
import org.apache.lucene.codecs.lucene104.Lucene104Codec;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.StringField;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.IndexableField;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.NoMergePolicy;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.BoostQuery;
import org.apache.lucene.search.PhraseQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.Scorable;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.search.SimpleCollector;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.search.similarities.BM25Similarity;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.store.Directory;
import org.apache.lucene.tests.util.LuceneTestCase;
import org.lucet.engine.control.Deadline;
import org.lucet.engine.query.Collecting;
import org.lucet.search.TopScores;
import org.lucet.view.ExactLengths;
import org.lucet.view.ViewCache;
import org.lucet.view.ViewSearcher;

/** Holds the package to Lucene's own scorers, run over every match. */
@ThreadLeakScope(ThreadLeakScope.Scope.NONE)
public class WordsTest extends LuceneTestCase {
  private static final int VOCABULARY = 3000;
  private static final int QUERIES = 700;
  private static final List<Occur> OCCURS =
      List.of(Occur.SHOULD, Occur.SHOULD, Occur.MUST, Occur.MUST, Occur.FILTER, Occur.MUST_NOT);

  private final Deadline deadline = new Deadline(null);
  private Random random;

  private record Match(int doc, float score) {}

  @Override
  public void setUp() throws Exception {
    super.setUp();
    random = new Random(random().nextLong());
  }

  public void testEqualsLuceneInSegmentsWithDenseSparseAndRareTerms() throws IOException {
    try (Directory directory = new ByteBuffersDirectory();
        IndexWriter writer = writer(directory, new WhitespaceAnalyzer());
        ViewCache views = new ViewCache(1 << 26)) {
      // The first is large enough for terms that have a digest and no bits.
      for (int size : new int[] {100_000, 4000, 3}) {
        for (int i = 0; i < size; i++) {
          add(writer, "body", text(1 + (int) Math.exp(random.nextDouble() * 3.5)));
        }
        writer.flush();
      }
      compare(writer, views, null);
      writer.deleteDocuments(new Term("part", "0"), new Term("body", "w900"));
      compare(writer, views, null);
      compare(writer, views, new TermQuery(new Term("part", "1")));
      compare(writer, views, new TermQuery(new Term("body", "w80")));
    }
  }

  public void testCountsAPhraseAsLuceneDoesWhereTermsStandTwiceAtAPosition() throws IOException {
    Analyzer twice =
        CustomAnalyzer.builder()
            .withTokenizer("whitespace")
            .addTokenFilter("keywordRepeat")
            .build();
    try (Directory directory = new ByteBuffersDirectory();
        IndexWriter writer = writer(directory, twice);
        ViewCache views = new ViewCache(1 << 26)) {
      for (int i = 0; i < 2000; i++) {
        add(writer, "body", text(20));
      }
      compare(writer, views, null);
    }
  }

  public void testKeepsAFrequencyTooLargeForADigest() throws IOException {
    try (Directory directory = new ByteBuffersDirectory();
        IndexWriter writer = writer(directory, new WhitespaceAnalyzer());
        ViewCache views = new ViewCache(1 << 26)) {
      for (int i = 0; i < 2000; i++) {
        add(writer, "body", i == 1000 ? "w1 ".repeat(1 << 16) + text(50) : text(10));
      }
      compare(writer, views, null);
    }
  }

  private static IndexWriter writer(Directory directory, Analyzer analyzer) throws IOException {
    return new IndexWriter(
        directory,
        new IndexWriterConfig(analyzer)
            .setCodec(new Lucene104Codec())
            .setRAMBufferSizeMB(256)
            .setMergePolicy(NoMergePolicy.INSTANCE));
  }

  private void add(IndexWriter writer, String field, String text) throws IOException {
    List<IndexableField> document = new ArrayList<>();
    ExactLengths.addText(document, field, TextField.TYPE_NOT_STORED, writer.getAnalyzer(), text);
    if (random.nextBoolean()) {
      ExactLengths.addText(
          document, "title", TextField.TYPE_NOT_STORED, writer.getAnalyzer(), text(3));
    }
    document.add(new StringField("part", "" + random.nextInt(4), Field.Store.NO));
    writer.addDocument(document);
  }

  private String word() {
    return "w" + (int) Math.pow(VOCABULARY, random.nextDouble());
  }

  private String text(int length) {
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < length; i++) {
      text.append(word()).append(' ');
    }
    return text.toString();
  }

  private Query leaf() {
    String field = random.nextInt(5) == 0 ? "title" : "body";
    Query query = new TermQuery(new Term(field, random.nextInt(30) == 0 ? "absent" : word()));
    if (random.nextInt(4) == 0) {
      PhraseQuery.Builder phrase = new PhraseQuery.Builder();
      for (int left = 2 + random.nextInt(2), at = random.nextInt(2); left > 0; left--) {
        phrase.add(
            new Term(field, random.nextBoolean() ? "w" + (1 + random.nextInt(3)) : word()), at);
        at += random.nextInt(5) == 0 ? 2 : 1;
      }
      query = phrase.build();
    }
    return boosted(query);
  }

  private Query boosted(Query query) {
    return random.nextInt(6) == 0 ? new BoostQuery(query, random.nextFloat() * 5) : query;
  }

  private Query query(int depth) {
    if (depth == 0 || random.nextInt(6) == 0) {
      return leaf();
    }
    BooleanQuery.Builder bool = new BooleanQuery.Builder();
    Occur usual = OCCURS.get(random.nextInt(3));
    for (int left = 1 + random.nextInt(5); left > 0; left--) {
      Occur occur = random.nextInt(3) > 0 ? usual : OCCURS.get(random.nextInt(OCCURS.size()));
      bool.add(query(random.nextInt(8) == 0 ? depth - 1 : 0), occur);
    }
    if (random.nextInt(8) == 0) {
      bool.add(new TermQuery(new Term("part", "1")), Occur.FILTER);
    }
    return boosted(bool.setMinimumNumberShouldMatch(random.nextInt(6) / 5).build());
  }

  private void compare(IndexWriter writer, ViewCache views, Query filter) throws IOException {
    try (DirectoryReader reader = DirectoryReader.open(writer)) {
      ViewSearcher searcher = new ViewSearcher(views.open(reader, filter));
      searcher.setQueryCache(null);
      int ranked = 0;
      int found = 0;
      for (int i = 0; i < QUERIES; i++) {
        // Digests are built under one similarity and must bound the next.
        searcher.setSimilarity(new BM25Similarity(random.nextFloat() * 3, random.nextFloat()));
        Query query = query(2);
        List<Match> all = everyMatch(searcher, query);
        found += findsTheSame(searcher, query, all) ? 1 : 0;
        ranked += ranksTheSame(searcher, query, all) ? 1 : 0;
      }
      assertTrue(ranked + " ranked, " + found + " found", Math.min(ranked, found) > QUERIES / 2);
    }
  }

  private boolean findsTheSame(ViewSearcher searcher, Query query, List<Match> all)
      throws IOException {
    List<Integer> docs = new ArrayList<>();
    if (!Words.find(
        query,
        searcher,
        deadline,
        (leaf, matches) -> matches.forEach(doc -> docs.add(leaf.docBase + doc)))) {
      return false;
    }
    assertEquals(query.toString(), all.stream().map(Match::doc).toList(), docs);
    return true;
  }

  private boolean ranksTheSame(ViewSearcher searcher, Query query, List<Match> all)
      throws IOException {
    int n = new int[] {1, 10, 10, 300}[random.nextInt(4)];
    TopScores top = new TopScores(n, null, null);
    if (!Words.best(query, n, top, searcher, deadline)) {
      return false;
    }
    assertEquals(
        query.toString(),
        all.stream().sorted((a, b) -> Float.compare(b.score(), a.score())).limit(n).toList(),
        Arrays.stream(top.hits()).map(hit -> new Match(hit.doc, hit.score)).toList());
    return true;
  }

  private static List<Match> everyMatch(ViewSearcher searcher, Query query) throws IOException {
    List<Match> matches = new ArrayList<>();
    searcher.search(
        query,
        Collecting.with(
            new SimpleCollector() {
              private Scorable scorer;
              private int docBase;

              @Override
              protected void doSetNextReader(LeafReaderContext leaf) {
                docBase = leaf.docBase;
              }

              @Override
              public void setScorer(Scorable given) {
                scorer = given;
              }

              @Override
              public void collect(int doc) throws IOException {
                matches.add(new Match(docBase + doc, scorer.score()));
              }

              @Override
              public ScoreMode scoreMode() {
                return ScoreMode.COMPLETE;
              }
            }));
    return matches;
  }
}
