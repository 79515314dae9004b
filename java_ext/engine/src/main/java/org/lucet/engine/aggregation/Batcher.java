package org.lucet.engine.aggregation;

import java.io.IOException;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.search.DocIdStream;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.search.SimpleCollector;
import org.apache.lucene.util.ArrayUtil;

/** Gathers rows into batches. It is also the collector of a query's matches, for one owner. */
final class Batcher extends SimpleCollector {
  /** Most queries match few documents, and clearing a full batch would cost more than they do. */
  private static final int FIRST_ROOM = 32;

  /** The owners of any batch with one owner. Nothing writes to it. */
  private static final int[] ONLY_OWNER = new int[Batch.FULL];

  private final Batch batch;
  private final Documents.Sink sink;
  private int[] streamed;

  Batcher(int owners, Documents.Sink sink) {
    boolean one = owners == 1;
    this.batch = new Batch(one, new int[FIRST_ROOM], one ? ONLY_OWNER : new int[FIRST_ROOM]);
    this.sink = sink;
  }

  void add(int doc, int owner) throws IOException {
    if (batch.size >= Batch.FULL && doc != batch.docs[batch.size - 1]) {
      flush();
    } else if (batch.size == batch.docs.length) {
      grow();
    }
    if (!batch.distinct) {
      batch.owners[batch.size] = owner;
    }
    batch.docs[batch.size++] = doc;
  }

  private void grow() {
    batch.docs = ArrayUtil.growExact(batch.docs, Math.max(Batch.FULL, 2 * batch.docs.length));
    if (!batch.distinct) {
      batch.owners = ArrayUtil.growExact(batch.owners, batch.docs.length);
    }
  }

  /** For at most a full batch of further documents. */
  private void makeRoom(int count) throws IOException {
    if (batch.size + count > batch.docs.length) {
      if (batch.docs.length < Batch.FULL) {
        grow();
      }
      if (batch.size + count > Batch.FULL) {
        flush();
      }
    }
  }

  void flush() throws IOException {
    if (batch.size > 0) {
      sink.accept(batch);
      batch.size = 0;
    }
  }

  @Override
  protected void doSetNextReader(LeafReaderContext leaf) throws IOException {
    flush();
    batch.leaf = leaf;
  }

  @Override
  public void collect(int doc) throws IOException {
    makeRoom(1);
    batch.docs[batch.size++] = doc;
  }

  @Override
  public void collectRange(int min, int max) throws IOException {
    while (min < max) {
      makeRoom(1);
      int[] docs = batch.docs;
      int from = batch.size;
      int count = Math.min(max - min, docs.length - from);
      for (int i = 0; i < count; i++) {
        docs[from + i] = min + i;
      }
      batch.size += count;
      min += count;
    }
  }

  @Override
  public void collect(DocIdStream stream) throws IOException {
    makeRoom(FIRST_ROOM + 1);
    // A stream fills an array from its start, so only an empty batch can take it without a copy.
    while (batch.size == 0 && (batch.size = stream.intoArray(batch.docs)) == batch.docs.length) {
      flush();
    }
    while (stream.mayHaveRemaining()) {
      streamed = streamed != null ? streamed : new int[Batch.FULL];
      int count = stream.intoArray(streamed);
      if (count == 0) {
        return;
      }
      makeRoom(count);
      System.arraycopy(streamed, 0, batch.docs, batch.size, count);
      batch.size += count;
    }
  }

  @Override
  public ScoreMode scoreMode() {
    return ScoreMode.COMPLETE_NO_SCORES;
  }
}
