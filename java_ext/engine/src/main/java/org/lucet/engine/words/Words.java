package org.lucet.engine.words;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.lucene.index.FieldInfo;
import org.apache.lucene.index.IndexOptions;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.SegmentReader;
import org.apache.lucene.index.Term;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.search.CollectionStatistics;
import org.apache.lucene.search.CollectionTerminatedException;
import org.apache.lucene.search.Collector;
import org.apache.lucene.search.LeafCollector;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.TermStatistics;
import org.apache.lucene.search.similarities.Similarity.SimScorer;
import org.lucet.engine.control.Deadline;
import org.lucet.search.TopScores;
import org.lucet.view.ViewReader;
import org.lucet.view.ViewSearcher;

/** One run of one query. Each public method returns false if it leaves the query to Lucene. */
public final class Words {
  /** In a sparser view, skipping from one visible document to the next is quicker. */
  private static final int SPARSEST_VIEW_ONE_IN = Digest.DENSE_ONE_IN;

  /** Takes the matches of each segment that may have some. */
  public interface Sink {
    void accept(LeafReaderContext leaf, Found matches) throws IOException;
  }

  private final Shape shape;
  private final ViewSearcher searcher;
  private final Deadline deadline;
  private final List<Segment> segments = new ArrayList<>();
  private final List<Cursor> borrowed = new ArrayList<>();

  /** For each part, its clauses in all segments, and each term's two counts over them. */
  private final List<List<Clause>> clauses = new ArrayList<>();

  private final long[][] counts;
  private boolean suits = true;

  private Words(Shape shape, ViewSearcher searcher, Deadline deadline) {
    this.shape = shape;
    this.searcher = searcher;
    this.deadline = deadline;
    counts = new long[shape.parts.size()][];
    for (int i = 0; i < counts.length; i++) {
      clauses.add(new ArrayList<>());
      counts[i] = new long[2 * shape.parts.get(i).terms().length];
    }
  }

  /** Gives {@code top} every match that could be among the best {@code n}. */
  public static boolean best(
      Query query, int n, TopScores top, ViewSearcher searcher, Deadline deadline)
      throws IOException {
    Words words = n == 0 ? null : open(query, true, searcher, deadline);
    if (words == null) {
      return false;
    }
    Contenders best = new Contenders(n);
    for (Segment segment : words.segments) {
      segment.offerBest(best);
    }
    words.release();
    best.forEach(
        searcher.getLeafContexts(),
        leaf -> {
          TopScores.Leaf open = top.leaf(leaf);
          return (doc, key) -> open.offer(doc, Float.intBitsToFloat((int) key));
        });
    return true;
  }

  public static boolean find(Query query, ViewSearcher searcher, Deadline deadline, Sink sink)
      throws IOException {
    Words words = open(query, false, searcher, deadline);
    if (words == null) {
      return false;
    }
    for (Segment segment : words.segments) {
      sink.accept(segment.context, segment.find());
    }
    words.release();
    return true;
  }

  /** For a collector that needs no scores. */
  public static boolean collect(
      Query query, Collector collector, ViewSearcher searcher, Deadline deadline)
      throws IOException {
    return find(
        query,
        searcher,
        deadline,
        (leaf, matches) -> {
          LeafCollector own = null;
          try {
            own = collector.getLeafCollector(leaf);
            matches.giveTo(own);
          } catch (CollectionTerminatedException enough) {
            // The collector has all that it wants from this segment.
          }
          if (own != null) {
            own.finish();
          }
        });
  }

  /** Builds the digest of every frequent term that could be searched for. */
  public static void warm(ViewSearcher searcher, Deadline deadline) throws IOException {
    for (LeafReaderContext leaf : searcher.getLeafContexts()) {
      LeafReader segment = ViewReader.unwrap(leaf.reader());
      for (FieldInfo field : segment.getFieldInfos()) {
        if (!(segment instanceof SegmentReader) || !hasFreqs(field)) {
          continue;
        }
        Dictionary dictionary = Dictionary.of(segment, field.name);
        TermsEnum terms = dictionary == null ? TermsEnum.EMPTY : dictionary.terms.iterator();
        while (terms.next() != null) {
          deadline.check();
          if (terms.docFreq() >= Digest.MIN_DOC_FREQ) {
            dictionary.digest(terms, segment, searcher.getSimilarity(), true);
          }
        }
      }
    }
  }

  private static boolean hasFreqs(FieldInfo field) {
    return field.getIndexOptions().subsumes(IndexOptions.DOCS_AND_FREQS);
  }

  private static Words open(Query query, boolean scores, ViewSearcher searcher, Deadline deadline)
      throws IOException {
    ViewReader view = searcher.getIndexReader();
    boolean sparse = (long) view.numDocs() * SPARSEST_VIEW_ONE_IN < view.maxDoc();
    Shape shape = sparse ? null : Shape.of(query, scores, searcher);
    if (shape == null) {
      return null;
    }
    Words words = new Words(shape, searcher, deadline);
    for (LeafReaderContext leaf : searcher.getLeafContexts()) {
      words.seek(leaf);
    }
    if (words.suits && scores) {
      words.weigh();
    }
    if (!words.suits) {
      words.release();
      return null;
    }
    return words;
  }

  private void seek(LeafReaderContext leaf) throws IOException {
    LeafReader source = ViewReader.unwrap(leaf.reader());
    // Any other reader may show other terms than the core whose cache it shares.
    suits &= source instanceof SegmentReader;
    if (!(source instanceof SegmentReader) || leaf.reader().numDocs() == 0) {
      return;
    }
    deadline.check();
    Segment segment = new Segment(leaf, shape.needsOptional, deadline);
    boolean possible = true;
    boolean anyOptional = false;
    Dictionary dictionary = null;
    // Scores need every term's counts, even from a segment that cannot match.
    for (int i = 0; i < counts.length && (possible || shape.scores); i++) {
      Shape.Part part = shape.parts.get(i);
      String field = part.terms()[0].field();
      if (dictionary == null || !dictionary.field.equals(field)) {
        dictionary = Dictionary.of(source, field);
      }
      Cursor[] cursors = dictionary == null ? null : seek(part, dictionary, leaf, counts[i]);
      if (cursors == null) {
        possible &= part.occur() == Occur.SHOULD || part.occur() == Occur.MUST_NOT;
        continue;
      }
      Clause clause = new Clause(part.occur(), cursors, part.positions(), source);
      clauses.get(i).add(clause);
      segment.add(clause);
      anyOptional |= part.occur() == Occur.SHOULD;
    }
    if (possible && (anyOptional || !shape.needsOptional)) {
      segment.digest(source, searcher.getSimilarity());
      suits &= !segment.wouldLeadBadly();
      segments.add(segment);
    }
  }

  /** Null unless the segment has every term. */
  private Cursor[] seek(
      Shape.Part part, Dictionary dictionary, LeafReaderContext leaf, long[] counts)
      throws IOException {
    Term[] terms = part.terms();
    // Lucene refuses a phrase without positions. And without frequencies, every match ties.
    suits &=
        terms.length > 1
            ? dictionary.terms.hasPositions()
            : dictionary.terms.hasFreqs() || !isScored(part);
    Cursor[] cursors = new Cursor[terms.length];
    boolean whole = true;
    for (int i = 0; i < terms.length && (whole || isScored(part)); i++) {
      cursors[i] = dictionary.borrow();
      borrowed.add(cursors[i]);
      if (!cursors[i].seek(terms[i].bytes())) {
        whole = false;
      } else if (isScored(part)) {
        TermsEnum visible = ViewReader.narrow(leaf.reader(), dictionary.field, cursors[i].term);
        counts[2 * i] += visible.docFreq();
        counts[2 * i + 1] += visible.totalTermFreq();
      }
    }
    return whole ? cursors : null;
  }

  private boolean isScored(Shape.Part part) {
    return shape.scores && (part.occur() == Occur.MUST || part.occur() == Occur.SHOULD);
  }

  private void weigh() throws IOException {
    for (int i = 0; i < counts.length && !segments.isEmpty(); i++) {
      Shape.Part part = shape.parts.get(i);
      SimScorer scorer =
          isScored(part) && !clauses.get(i).isEmpty() ? scorer(part, counts[i]) : null;
      for (int j = 0; scorer != null && j < clauses.get(i).size(); j++) {
        clauses.get(i).get(j).scoreWith(scorer);
      }
    }
  }

  /** Null if a term is only in hidden documents, so that the part matches no visible one. */
  private SimScorer scorer(Shape.Part part, long[] counts) throws IOException {
    TermStatistics[] terms = new TermStatistics[part.terms().length];
    for (int i = 0; i < terms.length; i++) {
      if (counts[2 * i] == 0) {
        return null;
      }
      terms[i] = searcher.termStatistics(part.terms()[i], (int) counts[2 * i], counts[2 * i + 1]);
    }
    CollectionStatistics field = searcher.collectionStatistics(part.terms()[0].field());
    return searcher.getSimilarity().scorer(part.boost(), field, terms);
  }

  /** Not after an error, which may leave a cursor in any state. */
  private void release() {
    for (Cursor cursor : borrowed) {
      cursor.release();
    }
  }
}
