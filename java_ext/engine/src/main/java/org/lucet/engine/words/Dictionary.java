package org.lucet.engine.words;

import java.io.IOException;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.NumericDocValues;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.index.Term;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.search.CollectionStatistics;
import org.apache.lucene.search.TermStatistics;
import org.apache.lucene.search.similarities.Similarity;
import org.apache.lucene.util.Accountable;
import org.apache.lucene.util.BytesRef;
import org.lucet.engine.control.Shortcut;
import org.lucet.engine.control.Workers;

/** One field of one segment core: its digests, and cursors to use again. Thread-safe. */
final class Dictionary implements Accountable {
  private static final int SLOTS = Math.min(Workers.CORES * 2, 8);

  /** Keeps each slot on a cache line of its own. */
  private static final int SLOT_STRIDE = 32;

  private static final int CURSORS_PER_SLOT = 6;
  private static final int CURSOR_BYTES = 16_000;

  /** A digest costs about as much as scoring its term whole this many times. */
  private static final int PRICE_IN_USES = 2;

  private record Name(String field) {
    // Written out because a record's own are slow until the JIT has compiled them.
    @Override
    public boolean equals(Object other) {
      return other instanceof Name name && field.equals(name.field);
    }

    @Override
    public int hashCode() {
      return field.hashCode();
    }
  }

  final String field;
  final Terms terms;
  final int maxDoc;
  private final AtomicReferenceArray<Cursor> idle = new AtomicReferenceArray<>(SLOTS * SLOT_STRIDE);

  private Dictionary(String field, Terms terms, int maxDoc) {
    this.maxDoc = maxDoc;
    this.field = field;
    this.terms = terms;
  }

  /** Null if the segment has no term in the field. */
  static Dictionary of(LeafReader segment, String field) throws IOException {
    Terms terms = segment.terms(field);
    if (terms == null) {
      return null;
    }
    Dictionary shared =
        Shortcut.of(segment.getCoreCacheHelper(), new Name(field))
            .get(Dictionary.class, 0, () -> new Dictionary(field, terms, segment.maxDoc()));
    return shared != null ? shared : new Dictionary(field, terms, segment.maxDoc());
  }

  // A slot holds a chain. Whoever takes it has all of it, so a race can only lose cursors.
  private static int slot() {
    return (int) (Thread.currentThread().threadId() % SLOTS) * SLOT_STRIDE;
  }

  Cursor borrow() throws IOException {
    int slot = slot();
    Cursor cursor = idle.getAndSet(slot, null);
    if (cursor == null) {
      return new Cursor(this, terms.iterator());
    }
    idle.setRelease(slot, cursor.nextIdle);
    cursor.nextIdle = null;
    return cursor;
  }

  void giveBack(Cursor cursor) {
    int slot = slot();
    Cursor chain = idle.getAndSet(slot, null);
    cursor.idleDepth = chain == null ? 1 : chain.idleDepth + 1;
    cursor.nextIdle = chain;
    idle.setRelease(slot, cursor.idleDepth <= CURSORS_PER_SLOT ? cursor : chain);
  }

  /** The digest of the term on which the enum stands, if it has paid off or is wanted now. */
  Digest digest(TermsEnum at, LeafReader segment, Similarity similarity, boolean now)
      throws IOException {
    Shortcut shortcut = Shortcut.of(segment.getCoreCacheHelper(), new Term(field, at.term()));
    Digest digest = shortcut.built(Digest.class);
    if (digest != null) {
      return digest;
    }
    shortcut.spend(1);
    return shortcut.get(
        Digest.class, now ? 0 : PRICE_IN_USES, () -> build(at, segment, similarity));
  }

  private Digest build(TermsEnum at, LeafReader segment, Similarity similarity) throws IOException {
    CollectionStatistics all =
        new CollectionStatistics(
            field,
            segment.maxDoc(),
            terms.getDocCount(),
            terms.getSumTotalTermFreq(),
            terms.getSumDocFreq());
    TermStatistics own = new TermStatistics(new BytesRef(), at.docFreq(), at.totalTermFreq());
    NumericDocValues norms = segment.getNormValues(field);
    return Digest.of(
        at.postings(null, PostingsEnum.FREQS),
        at.docFreq(),
        norms,
        segment.maxDoc(),
        similarity.scorer(1, all, own));
  }

  @Override
  public long ramBytesUsed() {
    return (long) SLOTS * CURSORS_PER_SLOT * CURSOR_BYTES;
  }
}
