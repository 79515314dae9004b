package org.lucet.view;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.lucene.index.CompositeReader;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.StoredFields;
import org.apache.lucene.index.Term;
import org.apache.lucene.index.TermVectors;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.search.AcceptDocs;
import org.apache.lucene.search.CollectionStatistics;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.search.Query;
import org.apache.lucene.util.Bits;
import org.apache.lucene.util.IOFunction;

/**
 * The live documents of a reader that a filter admits, with the terms and statistics of an index
 * that held nothing else. Get one from {@link ViewCache#open}.
 *
 * <p>It has its source's leaves, doc bases and document numbers, and shows hidden documents as
 * deleted ones. As with deletions, postings, doc values, points, vectors and stored fields still
 * have them, so code that reads those must apply {@link LeafReader#getLiveDocs()}. {@link
 * #maxDoc()} counts them too: give a class that scales a threshold by it, such as {@code
 * DirectSpellChecker}, an absolute threshold worked out from {@link #numDocs()}.
 *
 * <p>Threads may share it. It holds no reference count or resource, works for as long as its source
 * is open, and need not be closed; closing it does nothing.
 */
public final class ViewReader extends CompositeReader {
  private static final int STATISTICS_BYTES = 160;

  private final DirectoryReader source;
  private final View view;
  private final List<LeafReader> segments;
  private final CacheStore.Entry account;
  private final int numDocs;
  private final long span;
  private final boolean narrowed;
  private final Map<String, CollectionStatistics> statistics = new ConcurrentHashMap<>(2);
  private volatile int numTopLevelDocs = -1;

  ViewReader(
      DirectoryReader source, View view, List<LeafReader> segments, CacheStore.Entry account) {
    this.source = source;
    this.view = view;
    this.segments = segments;
    this.account = account;
    int visible = 0;
    long range = 0;
    boolean anyNarrowed = false;
    for (LeafReader segment : segments) {
      visible += segment.numDocs();
      range += segment instanceof ViewLeaf leaf ? leaf.getLiveDocs().span() : segment.maxDoc();
      anyNarrowed |= segment instanceof ViewLeaf;
    }
    numDocs = visible;
    span = range;
    narrowed = anyNarrowed;
    // Lucene builds the context lazily and racily, and weights rely on its identity.
    getContext();
    // One caller's close() must not end the reader for the others who share it.
    incRef();
  }

  /**
   * Returns the reader that this one narrows.
   *
   * @return the reader given to {@link ViewCache#open}
   */
  public DirectoryReader source() {
    return source;
  }

  /**
   * Returns the filter.
   *
   * @return a query equal to the one given to {@link ViewCache#open}, or null if none was
   */
  public Query filter() {
    return view.filter();
  }

  /**
   * Iterates over a leaf's live documents, without visiting the hidden ones of a view's leaf.
   *
   * @param leaf any leaf, of a view or not
   * @return an unpositioned iterator
   * @throws IOException if the index cannot be read
   */
  public static DocIdSetIterator visibleDocs(LeafReader leaf) throws IOException {
    Bits live = leaf.getLiveDocs();
    if (live == null) {
      return DocIdSetIterator.all(leaf.maxDoc());
    }
    return live instanceof DocSet visible
        ? visible.iterator()
        : AcceptDocs.fromLiveDocs(live, leaf.maxDoc()).iterator();
  }

  /**
   * Returns the source's leaf behind a view's leaf. A narrowed leaf has no cache keys and is no
   * {@code FilterLeafReader}, so this is the way to the codec, and to caches of what does not
   * depend on the view. The result shows hidden documents and their statistics.
   *
   * @param leaf any leaf, of a view or not
   * @return the leaf that it narrows, or else the leaf itself
   */
  public static LeafReader unwrap(LeafReader leaf) {
    return leaf instanceof ViewLeaf narrowedLeaf ? narrowedLeaf.in : leaf;
  }

  /**
   * Gives the visible frequencies of a term that was found in the {@link #unwrap unwrapped} leaf.
   *
   * @param leaf any leaf, of a view or not
   * @param field the term's field
   * @param term an enum of the unwrapped leaf, standing on the term
   * @return an enum on the same term, whose frequencies may be 0
   * @throws IOException if the index cannot be read
   */
  public static TermsEnum narrow(LeafReader leaf, String field, TermsEnum term) throws IOException {
    return leaf instanceof ViewLeaf narrowedLeaf
        ? new ViewTermsEnum(new ViewTerms(narrowedLeaf, field, narrowedLeaf.in.terms(field)), term)
        : term;
  }

  /**
   * Counts the visible documents, leaving out nested children.
   *
   * @return {@link #numDocs()}, if the index has no blocks
   * @throws IOException if the index cannot be read
   */
  public int numTopLevelDocs() throws IOException {
    if (numTopLevelDocs < 0) {
      numTopLevelDocs = (int) sum(leaf -> (long) view.segments().countTopLevel(leaf));
    }
    return numTopLevelDocs;
  }

  /** Whether any leaf differs from the source's. */
  boolean isNarrowed() {
    return narrowed;
  }

  /** As {@link DocSet#sparserThanOneIn}, over all leaves. */
  boolean sparserThanOneIn(int n) {
    return (long) numDocs * n < span;
  }

  /** Null if no visible document has the field. */
  CollectionStatistics collectionStatistics(String field) throws IOException {
    CollectionStatistics known = statistics.get(field);
    if (known != null) {
      return known;
    }
    long docCount = 0;
    long tokens = 0;
    long postings = 0;
    for (LeafReader segment : segments) {
      Terms terms = Terms.getTerms(segment, field);
      docCount += terms.getDocCount();
      tokens += terms.getSumTotalTermFreq();
      postings += terms.getSumDocFreq();
    }
    if (docCount == 0) {
      return null;
    }
    view.noteScored(field);
    known =
        new CollectionStatistics(field, Math.max(numDocs, docCount), docCount, tokens, postings);
    if (statistics.putIfAbsent(field, known) == null) {
      account.charge(STATISTICS_BYTES);
    }
    return known;
  }

  private long sum(IOFunction<LeafReader, Long> statistic) throws IOException {
    long total = 0;
    for (LeafReader segment : segments) {
      total += statistic.apply(segment);
    }
    return total;
  }

  @Override
  protected List<LeafReader> getSequentialSubReaders() {
    return segments;
  }

  @Override
  public int numDocs() {
    return numDocs;
  }

  @Override
  public int maxDoc() {
    return source.maxDoc();
  }

  @Override
  public int docFreq(Term term) throws IOException {
    return (int) sum(leaf -> (long) leaf.docFreq(term));
  }

  @Override
  public long totalTermFreq(Term term) throws IOException {
    return sum(leaf -> leaf.totalTermFreq(term));
  }

  @Override
  public long getSumDocFreq(String field) throws IOException {
    return sum(leaf -> leaf.getSumDocFreq(field));
  }

  @Override
  public int getDocCount(String field) throws IOException {
    return (int) sum(leaf -> (long) leaf.getDocCount(field));
  }

  @Override
  public long getSumTotalTermFreq(String field) throws IOException {
    return sum(leaf -> leaf.getSumTotalTermFreq(field));
  }

  @Override
  public StoredFields storedFields() throws IOException {
    return source.storedFields();
  }

  @Override
  public TermVectors termVectors() throws IOException {
    return source.termVectors();
  }

  /**
   * Returns null: a view has no life of its own for a cache to follow.
   *
   * @return null
   */
  @Override
  public CacheHelper getReaderCacheHelper() {
    return null;
  }

  @Override
  protected void doClose() {}
}
