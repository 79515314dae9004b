package org.lucet.view;

import java.io.IOException;
import org.apache.lucene.index.FilterLeafReader.FilterPostingsEnum;
import org.apache.lucene.index.FilterLeafReader.FilterTermsEnum;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.index.TermState;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.search.comparators.TermOrdValComparator;
import org.apache.lucene.util.Bits;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.IOBooleanSupplier;

/**
 * Enumerates the terms that a visible document has, with their visible frequencies. Postings and
 * impacts are the segment's own, to be read against live docs as in any reader with deletions.
 */
final class ViewTermsEnum extends FilterTermsEnum {
  private static final int CALLERS_TO_INSPECT = 8;

  private final ViewTerms terms;

  /** The current term's, or null if they have not been needed yet. */
  private Counts counts;

  /** The current term's state, if it has been handed out or in. */
  private CountedState state;

  private boolean soughtExactly;
  private Boolean servesSort;

  ViewTermsEnum(ViewTerms terms, TermsEnum in) {
    super(in);
    this.terms = terms;
  }

  /** Takes note that the underlying enum has moved, and says whether to show its term. */
  private boolean accept() throws IOException {
    state = null;
    counts = terms.leaf().termCountsIfCheap(terms.field(), in);
    return counts == null || counts.docs() > 0 || servesSort();
  }

  /**
   * Lucene's sort by term skips documents by walking the terms in step with the ordinals of the doc
   * values, from an exact seek. It throws or loses hits if a term is left out, and shows no term to
   * anyone. No argument tells it from other callers, so the stack has to.
   */
  private boolean servesSort() {
    if (soughtExactly && servesSort == null) {
      servesSort =
          terms.hasOrdinals()
              && StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
                  .walk(frames ->
                      frames
                          .limit(CALLERS_TO_INSPECT)
                          .map(frame -> frame.getDeclaringClass().getNestHost())
                          .anyMatch(TermOrdValComparator.class::equals));
    }
    return soughtExactly && servesSort;
  }

  @Override
  public BytesRef next() throws IOException {
    BytesRef term;
    do {
      term = in.next();
    } while (term != null && !accept());
    return term;
  }

  @Override
  public SeekStatus seekCeil(BytesRef target) throws IOException {
    SeekStatus status = in.seekCeil(target);
    if (status == SeekStatus.END || accept()) {
      return status;
    }
    return next() == null ? SeekStatus.END : SeekStatus.NOT_FOUND;
  }

  @Override
  public boolean seekExact(BytesRef target) throws IOException {
    soughtExactly = true;
    return in.seekExact(target) && accept();
  }

  @Override
  public IOBooleanSupplier prepareSeekExact(BytesRef target) throws IOException {
    IOBooleanSupplier found = in.prepareSeekExact(target);
    return found == null ? null : () -> found.get() && accept();
  }

  @Override
  public void seekExact(BytesRef target, TermState known) throws IOException {
    CountedState counted = known instanceof CountedState ours ? ours : null;
    in.seekExact(target, counted == null ? known : counted.in);
    state = counted != null && counted.leaf == terms.leaf() ? counted : null;
    counts = state == null ? null : state.counts;
  }

  @Override
  public TermState termState() throws IOException {
    state = new CountedState(terms.leaf(), in.termState(), counts);
    return state;
  }

  private Counts counts() throws IOException {
    if (counts == null) {
      counts = terms.leaf().termCounts(terms.field(), in);
      if (state != null) {
        state.counts = counts;
      }
    }
    return counts;
  }

  @Override
  public int docFreq() throws IOException {
    return counts().docs();
  }

  @Override
  public long totalTermFreq() throws IOException {
    return counts().tokens();
  }

  @Override
  public PostingsEnum postings(PostingsEnum reuse, int flags) throws IOException {
    // A union of postings leaves duplicates in if the statistics say that there can be none.
    return flags == PostingsEnum.NONE && terms.hidesMultipleValues()
        ? new VisiblePostings(in.postings(null, flags), terms.leaf().getLiveDocs())
        : in.postings(reuse, flags);
  }

  @Override
  public long ord() {
    throw new UnsupportedOperationException("a view's terms have no ordinals");
  }

  @Override
  public void seekExact(long ord) {
    throw new UnsupportedOperationException("a view's terms have no ordinals");
  }

  /** Carries a term's counts from a query's weight to its scorer, which asks for them again. */
  private static final class CountedState extends TermState {
    private ViewLeaf leaf;
    private TermState in;
    private Counts counts;

    CountedState(ViewLeaf leaf, TermState in, Counts counts) {
      this.leaf = leaf;
      this.in = in;
      this.counts = counts;
    }

    @Override
    public void copyFrom(TermState other) {
      CountedState source = (CountedState) other;
      leaf = source.leaf;
      in = source.in;
      counts = source.counts;
    }
  }

  private static final class VisiblePostings extends FilterPostingsEnum {
    private final Bits visible;

    VisiblePostings(PostingsEnum in, Bits visible) {
      super(in);
      this.visible = visible;
    }

    @Override
    public int nextDoc() throws IOException {
      return skipHidden(in.nextDoc());
    }

    @Override
    public int advance(int target) throws IOException {
      return skipHidden(in.advance(target));
    }

    private int skipHidden(int doc) throws IOException {
      while (doc != NO_MORE_DOCS && !visible.get(doc)) {
        doc = in.nextDoc();
      }
      return doc;
    }
  }
}
