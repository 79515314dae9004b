package org.lucet.engine.words;

import static org.apache.lucene.search.DocIdSetIterator.NO_MORE_DOCS;

import java.io.IOException;
import java.util.Arrays;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.search.DocAndFloatFeatureBuffer;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.FixedBitSet;

/**
 * Reads one term of one segment, in passes. In a pass it either lists documents or is asked about
 * them, in ascending order. One thread uses it at a time.
 */
final class Cursor {
  /** Roughly how many postings can be read in the time of one skip. */
  private static final int POSTINGS_PER_SKIP = 10;

  private static final int SIEVE_WORDS = 256;

  final Dictionary dictionary;
  final TermsEnum term;

  Cursor nextIdle;
  int idleDepth;

  int docFreq;

  /** Null for a rare term, and for a frequent one until it is built. */
  Digest digest;

  private final DocAndFloatFeatureBuffer block = new DocAndFloatFeatureBuffer();
  private final long[] sieve = new long[SIEVE_WORDS];
  private Candidates batch;
  private PostingsEnum postings;
  private PostingsEnum positions;
  private boolean postingsOpen;
  private boolean positionsOpen;

  /** How many postings this pass has listed, and the last of them. */
  private int listed;

  private int lastListed;

  Cursor(Dictionary dictionary, TermsEnum term) {
    this.dictionary = dictionary;
    this.term = term;
  }

  boolean seek(BytesRef bytes) throws IOException {
    docFreq = term.seekExact(bytes) ? term.docFreq() : 0;
    return docFreq > 0;
  }

  void release() {
    digest = null;
    dictionary.giveBack(this);
  }

  boolean isDense() {
    return digest != null && digest.bits != null;
  }

  void rewind() {
    postingsOpen = false;
    positionsOpen = false;
    listed = 0;
    lastListed = -1;
  }

  /** The postings, on their first document from {@code doc} on. */
  private PostingsEnum from(int doc) throws IOException {
    if (!postingsOpen) {
      postings = term.postings(postings, PostingsEnum.FREQS);
      postingsOpen = true;
    }
    if (postings.docID() < doc) {
      postings.advance(doc);
    }
    return postings;
  }

  /** The positions in a document that has the term. */
  PostingsEnum positions(int doc) throws IOException {
    if (!positionsOpen) {
      positions = term.postings(positions, PostingsEnum.POSITIONS);
      positionsOpen = true;
    }
    positions.advance(doc);
    return positions;
  }

  /** The batch that {@link #list} fills. */
  Candidates batch() {
    if (batch == null) {
      batch = new Candidates();
    }
    return batch;
  }

  /** Lists the next postings of a tier, or of the term if that is null. False at the end. */
  boolean list(Digest.Tier tier) throws IOException {
    int[] docs = batch.docs;
    int[] freqs = batch.listedFreqs;
    int size = Math.min(docs.length, (tier == null ? docFreq : tier.docs().length) - listed);
    if (size == 0) {
      return false;
    }
    if (tier != null) {
      System.arraycopy(tier.docs(), listed, docs, 0, size);
      System.arraycopy(tier.freqs(), listed, freqs, 0, size);
    } else if (isDense()) {
      Found.list(digest.bits, lastListed + 1, digest.bits.length(), docs);
      lastListed = docs[size - 1];
      for (int i = 0; i < size; i++) {
        freqs[i] = digest.freqAt(listed + i);
      }
    } else {
      from(0).nextPostings(NO_MORE_DOCS, block);
      size = block.size;
      System.arraycopy(block.docs, 0, docs, 0, size);
      for (int i = 0; i < size; i++) {
        freqs[i] = (int) block.features[i];
      }
    }
    listed += size;
    batch.size = size;
    return size > 0;
  }

  /** Lists every posting at once. */
  void addTo(FixedBitSet bits) throws IOException {
    if (isDense()) {
      bits.or(digest.bits);
    } else {
      from(0).intoBitSet(NO_MORE_DOCS, bits, 0);
    }
  }

  /** Lowers each candidate's frequency to this term's own. */
  void limit(Candidates asked) throws IOException {
    int[] docs = asked.docs;
    int size = asked.size;
    if (isDense()) {
      limitByBits(docs, asked.freqs, size);
      return;
    }
    long between = (long) docFreq * (docs[size - 1] - docs[0]) / dictionary.maxDoc;
    if (size > POSTINGS_PER_SKIP && between < (long) size * POSTINGS_PER_SKIP) {
      limitByReading(docs, asked.freqs, size);
    } else {
      limitBySkipping(docs, asked.freqs, size);
    }
  }

  private void limitByBits(int[] docs, int[] freqs, int size) {
    Digest dense = digest;
    for (int i = 0; i < size; i++) {
      freqs[i] = Math.min(freqs[i], dense.freq(docs[i]));
    }
  }

  private void limitBySkipping(int[] docs, int[] freqs, int size) throws IOException {
    for (int i = 0; i < size; i++) {
      if (freqs[i] != 0) {
        PostingsEnum at = from(docs[i]);
        freqs[i] = at.docID() == docs[i] ? Math.min(freqs[i], at.freq()) : 0;
      }
    }
  }

  /** Merging two lists mispredicts a branch at every step; sieving one by the other does not. */
  private void limitByReading(int[] docs, int[] freqs, int size) throws IOException {
    Arrays.fill(sieve, 0);
    for (int i = 0; i < size; i++) {
      sieve[docs[i] >> 6 & SIEVE_WORDS - 1] |= 1L << docs[i];
    }
    int next = 0;
    int end = docs[size - 1] + 1;
    for (PostingsEnum at = from(docs[0]); at.docID() < end; ) {
      at.nextPostings(end, block);
      next = limitByBlock(docs, freqs, next);
    }
    Arrays.fill(freqs, next, size, 0);
  }

  private int limitByBlock(int[] docs, int[] freqs, int first) {
    int[] posted = block.docs;
    int next = first;
    for (int i = 0, size = block.size; i < size; i++) {
      int doc = posted[i];
      if ((sieve[doc >> 6 & SIEVE_WORDS - 1] >>> doc & 1) != 0) {
        while (docs[next] < doc) {
          freqs[next++] = 0;
        }
        if (docs[next] == doc) {
          freqs[next] = Math.min(freqs[next], (int) block.features[i]);
          next++;
        }
      }
    }
    return next;
  }
}
