package org.lucet.engine.words;

import java.io.IOException;
import java.util.Arrays;
import org.apache.lucene.index.DocValues;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.NumericDocValues;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.search.similarities.Similarity.SimScorer;

/** A term or a phrase in a segment that has all its terms. */
final class Clause {
  /** Checking a phrase in a document costs about as much as reading this many postings. */
  private static final int POSTINGS_PER_PHRASE = 8;

  /** And starting a pass as much as this many. */
  private static final int PASS_COST = 64;

  final Occur occur;

  /** The rarest first. */
  final Cursor[] cursors;

  private final Phrase phrase;
  private final LeafReader segment;

  /** Null if the clause adds nothing to the score. */
  private SimScorer scorer;

  private NumericDocValues norms;

  /** The rarest term's first tier that has not been listed. */
  private int tier;

  private boolean tiered;
  private float bound;
  private float nextBound;
  private boolean exhausted;

  /** Takes the cursors in the phrase's order, and null positions for a term. */
  Clause(Occur occur, Cursor[] cursors, int[] positions, LeafReader segment) {
    this.occur = occur;
    this.cursors = cursors;
    this.segment = segment;
    phrase = positions == null ? null : Phrase.rarestFirst(cursors, positions);
  }

  void scoreWith(SimScorer given) throws IOException {
    scorer = given;
    Cursor rarest = cursors[0];
    // The best norm is 1.
    bound =
        rarest.digest != null
            ? boundFrom(0)
            : scorer.score(rarest.term.totalTermFreq() - rarest.docFreq + 1, 1);
    nextBound = boundFrom(1);
  }

  private float boundFrom(int first) {
    Digest digest = cursors[0].digest;
    return scorer == null || digest == null || first >= digest.tiers.length
        ? 0
        : digest.tiers[first].bound(scorer);
  }

  /** The most that it adds to a document that it has not listed. */
  float bound() {
    return bound;
  }

  /** Whether it has listed every document that it matches. */
  boolean isExhausted() {
    return exhausted;
  }

  boolean isRequired() {
    return occur == Occur.MUST || occur == Occur.FILTER;
  }

  boolean isPhrase() {
    return phrase != null;
  }

  boolean isDense() {
    for (Cursor cursor : cursors) {
      if (!cursor.isDense()) {
        return false;
      }
    }
    return true;
  }

  int docFreq() {
    return cursors[0].docFreq;
  }

  /** The cost of listing all its matches. */
  long cost() {
    return (long) docFreq() * (phrase == null ? 1 : POSTINGS_PER_PHRASE);
  }

  /** Makes it list its best documents first, if it has any. */
  void useTiers() {
    tiered = scorer != null && cursors[0].digest != null;
  }

  /** What its next pass lists: a tier, or null for the whole term. */
  Digest.Tier nextTier() {
    Digest digest = cursors[0].digest;
    return tiered && tier < digest.tiers.length - 1 ? digest.tiers[tier] : null;
  }

  /** By how much its next pass lowers {@code sumOfBounds}, for each document read. */
  double gain(double sumOfBounds) {
    Digest.Tier next = nextTier();
    if (next != null) {
      return (bound - nextBound) / (double) (PASS_COST + next.docs().length);
    }
    return (isRequired() ? sumOfBounds : bound) / (double) (PASS_COST + cost());
  }

  /** Takes note that a tier has been listed, or the whole term if it is null. */
  void listed(Digest.Tier done) {
    exhausted = done == null;
    bound = exhausted ? 0 : nextBound;
    nextBound = exhausted ? 0 : boundFrom(++tier + 1);
  }

  void rewind() {
    norms = null;
    for (Cursor cursor : cursors) {
      cursor.rewind();
    }
  }

  /** Drops the candidates that lack one of its dense terms, which costs next to nothing. */
  void screen(Candidates batch, boolean leads) {
    for (int i = leads ? 1 : 0; i < cursors.length; i++) {
      if (cursors[i].isDense()) {
        batch.screen(cursors[i].digest.bits);
      }
    }
  }

  /**
   * Sets each candidate's frequency, and adds the score. A phrase is taken to be absent from a
   * candidate whose sum it cannot raise to {@code least}. A clause that {@code leads} has listed
   * the batch.
   */
  void apply(Candidates batch, boolean leads, double least) throws IOException {
    if (leads) {
      System.arraycopy(batch.listedFreqs, 0, batch.freqs, 0, batch.size);
    } else {
      Arrays.fill(batch.freqs, 0, batch.size, Integer.MAX_VALUE);
    }
    for (int i = leads ? 1 : 0; i < cursors.length; i++) {
      cursors[i].limit(batch);
    }
    if (phrase != null) {
      applyPhrase(batch, least);
    } else if (scorer != null) {
      score(batch.docs, batch.freqs, sums(batch), batch.size);
    }
  }

  private double[] sums(Candidates batch) {
    return occur == Occur.SHOULD ? batch.optional : batch.required;
  }

  private void score(int[] docs, int[] freqs, double[] sums, int size) throws IOException {
    for (int i = 0; i < size; i++) {
      if (freqs[i] != 0) {
        sums[i] += scorer.score(freqs[i], norm(docs[i]));
      }
    }
  }

  private void applyPhrase(Candidates batch, double least) throws IOException {
    int[] freqs = batch.freqs;
    for (int i = 0; i < batch.size; i++) {
      if (freqs[i] == 0) {
        continue;
      }
      int doc = batch.docs[i];
      double missing = least - batch.required[i] - batch.optional[i];
      boolean hopeless =
          scorer != null && missing > 0 && scorer.score(freqs[i], norm(doc)) < missing;
      freqs[i] = hopeless ? 0 : phrase.freq(doc);
      if (scorer != null && freqs[i] != 0) {
        sums(batch)[i] += scorer.score(freqs[i], norm(doc));
      }
    }
  }

  private long norm(int doc) throws IOException {
    if (norms == null) {
      norms = openNorms();
    }
    return norms.advanceExact(doc) ? norms.longValue() : 1;
  }

  private NumericDocValues openNorms() throws IOException {
    NumericDocValues values = segment.getNormValues(cursors[0].dictionary.field);
    return values != null ? values : DocValues.emptyNumeric();
  }
}
