package org.lucet.engine.invert;

import org.apache.lucene.index.BaseTermsEnum;
import org.apache.lucene.index.ImpactsEnum;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.BytesRefHash;

/**
 * Sorts documents' {@link TermNumbers} by term, by counting them and then placing each. A codec can
 * then read the result once, in order. One thread uses it.
 */
final class SortedPostings extends BaseTermsEnum {
  private final BytesRefHash terms;
  private final int termCount;
  private final int[] order;
  private final BytesRef term = new BytesRef();
  private final Postings postings = new Postings();

  // By term number: first its count, then its next free place, and at last its end.
  private final int[] cursors;

  // Each is a document above a position.
  private long[] occurrences;
  private int rank = -1;
  private int start;
  private int end;

  SortedPostings(BytesRefHash terms) {
    this.terms = terms;
    termCount = terms.size();
    cursors = new int[termCount];
    order = terms.sort();
  }

  void count(int[] numbers, int from, int to) {
    for (int i = from; i < to; i++) {
      if (numbers[i] >= 0) {
        cursors[numbers[i]]++;
      }
    }
  }

  void allocate() {
    int total = 0;
    for (int i = 0; i < termCount; i++) {
      int count = cursors[order[i]];
      cursors[order[i]] = total;
      total = Math.addExact(total, count);
    }
    occurrences = new long[total];
  }

  /** Takes the documents that were counted, in ascending order. */
  void place(int doc, int[] numbers, int from, int to) {
    long occurrence = (long) doc << Integer.SIZE;
    for (int i = from; i < to; i++) {
      int number = numbers[i];
      if (number >= 0) {
        occurrences[cursors[number]++] = occurrence++;
      } else {
        occurrence -= number;
      }
    }
  }

  @Override
  public BytesRef next() {
    if (++rank == termCount) {
      occurrences = null;
      return null;
    }
    start = end;
    end = cursors[order[rank]];
    return terms.get(order[rank], term);
  }

  @Override
  public BytesRef term() {
    return term;
  }

  @Override
  public PostingsEnum postings(PostingsEnum reuse, int flags) {
    postings.doc = -1;
    postings.nextDocAt = start;
    return postings;
  }

  @Override
  public long totalTermFreq() {
    return end - start;
  }

  @Override
  public int docFreq() {
    throw new UnsupportedOperationException();
  }

  @Override
  public SeekStatus seekCeil(BytesRef text) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void seekExact(long ord) {
    throw new UnsupportedOperationException();
  }

  @Override
  public long ord() {
    return rank;
  }

  @Override
  public ImpactsEnum impacts(int flags) {
    throw new UnsupportedOperationException();
  }

  private final class Postings extends PostingsEnum {
    private int doc;
    private int at;
    private int nextDocAt;
    private int freq;

    @Override
    public int nextDoc() {
      int next = at = nextDocAt;
      if (next == end) {
        return doc = NO_MORE_DOCS;
      }
      doc = (int) (occurrences[next] >>> Integer.SIZE);
      do {
        next++;
      } while (next < end && occurrences[next] >>> Integer.SIZE == doc);
      nextDocAt = next;
      freq = next - at;
      return doc;
    }

    @Override
    public int docID() {
      return doc;
    }

    @Override
    public int freq() {
      return freq;
    }

    @Override
    public int nextPosition() {
      return (int) occurrences[at++];
    }

    @Override
    public int advance(int target) {
      throw new UnsupportedOperationException();
    }

    @Override
    public long cost() {
      return end - start;
    }

    @Override
    public int startOffset() {
      return -1;
    }

    @Override
    public int endOffset() {
      return -1;
    }

    @Override
    public BytesRef getPayload() {
      return null;
    }
  }
}
