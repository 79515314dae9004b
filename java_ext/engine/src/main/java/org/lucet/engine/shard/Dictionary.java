package org.lucet.engine.shard;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.lucene.index.BaseTermsEnum;
import org.apache.lucene.index.ImpactsEnum;
import org.apache.lucene.index.ParallelLeafReader;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.index.Term;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.util.BytesRef;
import org.lucet.engine.control.Failure;

/**
 * A reader of nothing but some terms and fields, with their counts over all shards. Lucene's own
 * code weighs and expands queries on it. It holds no resource, and is for one thread.
 */
final class Dictionary extends ParallelLeafReader {
  private record Counts(int docs, long tokens) {
    Counts plus(Counts other) {
      return new Counts(within((long) docs + other.docs), tokens + other.tokens);
    }
  }

  private final Map<String, Field> fields = new HashMap<>();
  private int numDocs;

  Dictionary() throws IOException {}

  private static int within(long docs) {
    if (docs > Integer.MAX_VALUE) {
      throw new Failure(
          Failure.Kind.QUERY,
          "over the limit of 2,147,483,647 on the documents that one search scores text in");
    }
    return (int) docs;
  }

  void setNumDocs(long docs) {
    numDocs = within(docs);
  }

  /** Adds one shard's counts of a term. */
  void add(Term term, int docs, long tokens) {
    if (docs > 0) {
      terms(term.field()).terms.merge(term.bytes(), new Counts(docs, tokens), Counts::plus);
    }
  }

  /** Adds one shard's counts of a field. */
  void add(String name, int docs, long tokens, long postings) {
    Field field = terms(name);
    field.counts = field.counts.plus(new Counts(docs, tokens));
    field.postings += postings;
  }

  @Override
  public int numDocs() {
    return numDocs;
  }

  /** A searcher refuses a leaf with room for no document. */
  @Override
  public int maxDoc() {
    return Math.max(1, numDocs);
  }

  @Override
  public Field terms(String name) {
    return fields.computeIfAbsent(name, absent -> new Field());
  }

  static final class Field extends Terms {
    private final NavigableMap<BytesRef, Counts> terms = new TreeMap<>();
    private Counts counts = new Counts(0, 0);
    private long postings;

    @Override
    public TermsEnum iterator() {
      return new Cursor(terms);
    }

    @Override
    public long size() {
      return terms.size();
    }

    @Override
    public long getSumTotalTermFreq() {
      return counts.tokens;
    }

    @Override
    public long getSumDocFreq() {
      return postings;
    }

    @Override
    public int getDocCount() {
      return counts.docs;
    }

    @Override
    public boolean hasFreqs() {
      return true;
    }

    @Override
    public boolean hasOffsets() {
      return false;
    }

    @Override
    public boolean hasPositions() {
      return false;
    }

    @Override
    public boolean hasPayloads() {
      return false;
    }
  }

  private static final class Cursor extends BaseTermsEnum {
    private final NavigableMap<BytesRef, Counts> terms;
    private Map.Entry<BytesRef, Counts> current;

    Cursor(NavigableMap<BytesRef, Counts> terms) {
      this.terms = terms;
    }

    @Override
    public SeekStatus seekCeil(BytesRef text) {
      current = terms.ceilingEntry(text);
      if (current == null) {
        return SeekStatus.END;
      }
      return term().equals(text) ? SeekStatus.FOUND : SeekStatus.NOT_FOUND;
    }

    @Override
    public BytesRef next() {
      current = current == null ? terms.firstEntry() : terms.higherEntry(term());
      return current == null ? null : term();
    }

    @Override
    public BytesRef term() {
      return current.getKey();
    }

    @Override
    public int docFreq() {
      return current.getValue().docs;
    }

    @Override
    public long totalTermFreq() {
      return current.getValue().tokens;
    }

    @Override
    public void seekExact(long ord) {
      throw new UnsupportedOperationException();
    }

    @Override
    public long ord() {
      throw new UnsupportedOperationException();
    }

    @Override
    public PostingsEnum postings(PostingsEnum reuse, int flags) {
      throw new UnsupportedOperationException();
    }

    @Override
    public ImpactsEnum impacts(int flags) {
      throw new UnsupportedOperationException();
    }
  }
}
