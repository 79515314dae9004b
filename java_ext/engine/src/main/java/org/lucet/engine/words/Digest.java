package org.lucet.engine.words;

import static org.apache.lucene.search.DocIdSetIterator.NO_MORE_DOCS;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.lucene.codecs.CompetitiveImpactAccumulator;
import org.apache.lucene.codecs.Impact;
import org.apache.lucene.index.NumericDocValues;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.search.similarities.Similarity.SimScorer;
import org.apache.lucene.util.Accountable;
import org.apache.lucene.util.FixedBitSet;

/**
 * What is kept of a frequent term in one segment, whatever the query, the view or the deletions.
 *
 * <p>Its postings are split into tiers by how well they score. The first tiers are short and
 * listed; the last is all the rest. Each has the frequencies and norms that bound it, so bounds
 * hold under any statistics. A term in many of the documents also has them as bits.
 */
final class Digest implements Accountable {
  /** Rarer terms are scored whole about as fast as their tiers could be. */
  static final int MIN_DOC_FREQ = 512;

  /** Bits are kept for a term in more than one of this many documents. */
  static final int DENSE_ONE_IN = 128;

  private static final int FIRST_TIER = 64;
  private static final int TIER_GROWTH = 8;
  private static final int UNLISTED_PER_LISTED = 8;
  private static final int NORMS = 256;
  private static final int TOLD_FREQS = 32;
  private static final int OVERHEAD_BYTES = 1024;

  /** Some postings. Only the last tier has no {@code docs} and {@code freqs}. */
  record Tier(int[] docs, int[] freqs, Impact[] impacts) {
    float bound(SimScorer scorer) {
      float bound = 0;
      for (Impact impact : impacts) {
        bound = Math.max(bound, scorer.score(impact.freq, impact.norm));
      }
      return bound;
    }
  }

  final Tier[] tiers;

  /** Null for a term that is not dense. */
  final FixedBitSet bits;

  /** For each word of the bits, how many are set before it. */
  private final int[] ranks;

  private final char[] freqs;

  private Digest(Tier[] tiers, FixedBitSet bits, char[] freqs) {
    this.tiers = tiers;
    this.bits = bits;
    this.freqs = freqs;
    long[] words = bits == null ? new long[0] : bits.getBits();
    ranks = new int[words.length];
    for (int i = 1; i < words.length; i++) {
      ranks[i] = ranks[i - 1] + Long.bitCount(words[i - 1]);
    }
  }

  /** {@code typical} only decides what goes into which tier. {@code norms} may be null. */
  static Digest of(
      PostingsEnum postings, int docFreq, NumericDocValues norms, int maxDoc, SimScorer typical)
      throws IOException {
    int[] docs = new int[docFreq];
    int[] freqs = new int[docFreq];
    byte[] lengths = new byte[docFreq];
    int freqBits = 0;
    for (int i = 0, doc; (doc = postings.nextDoc()) != NO_MORE_DOCS; i++) {
      long norm = norms != null && norms.advanceExact(doc) ? norms.longValue() : 1;
      if (norm != (byte) norm) {
        return null;
      }
      docs[i] = doc;
      freqs[i] = postings.freq();
      lengths[i] = (byte) norm;
      freqBits |= freqs[i];
    }
    Tier[] tiers = tiers(docs, freqs, lengths, typical);
    if ((long) docFreq * DENSE_ONE_IN < maxDoc || freqBits > Character.MAX_VALUE) {
      return new Digest(tiers, null, null);
    }
    FixedBitSet bits = new FixedBitSet(maxDoc);
    char[] narrow = new char[docFreq];
    for (int i = 0; i < docFreq; i++) {
      bits.set(docs[i]);
      narrow[i] = (char) freqs[i];
    }
    return new Digest(tiers, bits, narrow);
  }

  /** Postings with the same frequency and norm score alike, so they are ranked as one cell. */
  private static int cell(int freq, byte norm) {
    return Math.min(freq, TOLD_FREQS - 1) * NORMS + (norm & 0xFF);
  }

  private static Tier[] tiers(int[] docs, int[] freqs, byte[] norms, SimScorer typical) {
    int[] counts = new int[TOLD_FREQS * NORMS];
    for (int i = 0; i < docs.length; i++) {
      counts[cell(freqs[i], norms[i])]++;
    }
    byte[] tierOfCell = new byte[counts.length];
    int[] sizes = new int[Integer.SIZE];
    int last = 0;
    long wanted = FIRST_TIER;
    int room = docs.length / UNLISTED_PER_LISTED;
    for (int cell : bestFirst(counts, typical)) {
      if (room >= 0 && sizes[last] > 0 && (sizes[last] >= wanted || counts[cell] > room)) {
        last++;
        wanted *= TIER_GROWTH;
      }
      room = Math.max(-1, room - counts[cell]);
      tierOfCell[cell] = (byte) last;
      sizes[last] += counts[cell];
    }

    CompetitiveImpactAccumulator[] impacts = new CompetitiveImpactAccumulator[last + 1];
    Arrays.setAll(impacts, tier -> new CompetitiveImpactAccumulator());
    int[][] tierDocs = new int[last + 1][];
    int[][] tierFreqs = new int[last + 1][];
    for (int tier = 0; tier < last; tier++) {
      tierDocs[tier] = new int[sizes[tier]];
      tierFreqs[tier] = new int[sizes[tier]];
    }
    for (int i = docs.length - 1; i >= 0; i--) {
      int tier = tierOfCell[cell(freqs[i], norms[i])];
      impacts[tier].add(freqs[i], norms[i]);
      if (tier < last) {
        int at = --sizes[tier];
        tierDocs[tier][at] = docs[i];
        tierFreqs[tier][at] = freqs[i];
      }
    }
    Tier[] tiers = new Tier[last + 1];
    for (int tier = last; tier >= 0; tier--) {
      // Under other statistics a later tier may score better, so each bounds all that follow it.
      if (tier < last) {
        impacts[tier].addAll(impacts[tier + 1]);
      }
      List<Impact> frontier = impacts[tier].getCompetitiveFreqNormPairs();
      tiers[tier] = new Tier(tierDocs[tier], tierFreqs[tier], frontier.toArray(new Impact[0]));
    }
    return tiers;
  }

  /** The cells that hold postings. */
  private static int[] bestFirst(int[] counts, SimScorer typical) {
    long[] ranked = new long[counts.length];
    int size = 0;
    for (int cell = 0; cell < counts.length; cell++) {
      if (counts[cell] > 0) {
        float score = typical.score(cell / NORMS, (byte) cell);
        ranked[size++] = (long) -Float.floatToIntBits(score) << Integer.SIZE | cell;
      }
    }
    Arrays.sort(ranked, 0, size);
    int[] cells = new int[size];
    Arrays.setAll(cells, i -> (int) ranked[i]);
    return cells;
  }

  /** For a dense term. 0 if the document lacks it. */
  int freq(int doc) {
    long word = bits.getBits()[doc >> 6];
    long bit = 1L << doc;
    return (word & bit) == 0 ? 0 : freqs[ranks[doc >> 6] + Long.bitCount(word & (bit - 1))];
  }

  /** For a dense term: the frequency of its nth posting. */
  int freqAt(int posting) {
    return freqs[posting];
  }

  @Override
  public long ramBytesUsed() {
    long bytes = OVERHEAD_BYTES + (long) ranks.length * (Integer.BYTES + Long.BYTES);
    for (Tier tier : tiers) {
      bytes += tier.impacts().length * 32L + (tier.docs() == null ? 0 : tier.docs().length * 8L);
    }
    return bytes + (freqs == null ? 0 : (long) freqs.length * Character.BYTES);
  }
}
