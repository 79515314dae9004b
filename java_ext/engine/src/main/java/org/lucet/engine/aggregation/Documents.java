package org.lucet.engine.aggregation;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.search.MatchAllDocsQuery;
import org.apache.lucene.search.Query;
import org.lucet.engine.query.Searcher;

/**
 * The members of some buckets, which can be read any number of times. The first reading is kept for
 * the later ones unless it is long, so memory is bounded however many documents match.
 */
final class Documents {
  private static final int MAX_KEPT_ROWS = 1 << 21;

  /** Takes a batch, which is valid only during the call. */
  interface Sink {
    void accept(Batch batch) throws IOException;
  }

  /** Opened for each segment that has members. */
  interface Reader {
    Sink open(LeafReaderContext leaf) throws IOException;
  }

  /** Turns one segment's rows into other rows. */
  interface Step {
    Sink open(LeafReaderContext leaf, Batcher out) throws IOException;
  }

  private interface Producer {
    void produce(Batcher out) throws IOException;
  }

  /** The number of buckets. */
  final int owners;

  final Searcher searcher;
  private final Producer producer;
  private List<Batch> kept;
  private boolean worthKeeping = true;
  private long size = -1;

  private Documents(int owners, Searcher searcher, Producer producer) {
    this.owners = owners;
    this.searcher = searcher;
    this.producer = producer;
  }

  /** One bucket of a query's visible matches. */
  static Documents matching(Query query, Searcher searcher) {
    Documents documents = new Documents(1, searcher, out -> searcher.collect(query, out));
    documents.worthKeeping = !(query instanceof MatchAllDocsQuery);
    return documents;
  }

  /** Says that no reading will follow the first, which then need not be kept. */
  void expectOneReading() {
    worthKeeping = false;
  }

  /** The members of {@code buckets} other buckets. */
  Documents derive(int buckets, Step step) {
    return new Documents(
        buckets,
        searcher,
        out ->
            read(leaf -> {
              out.doSetNextReader(leaf);
              return step.open(leaf, out);
            }));
  }

  void read(Reader reader) throws IOException {
    Sink sink = new Dispatch(reader);
    if (kept != null) {
      for (Batch batch : kept) {
        sink.accept(batch);
      }
    } else if (owners > 0) {
      produce(sink);
    }
  }

  /** The number of rows, or -1 before the first reading. */
  long sizeIfRead() {
    return size;
  }

  /** The number of documents of each owner. */
  long[] counts() throws IOException {
    long[] counts = new long[owners];
    read(leaf ->
        batch -> {
          if (owners == 1) {
            counts[0] += batch.size;
            return;
          }
          for (int row = 0; row < batch.size; row++) {
            counts[batch.owners[row]]++;
          }
        });
    return counts;
  }

  private void produce(Sink sink) throws IOException {
    List<Batch> copies = new ArrayList<>();
    size = 0;
    Batcher out =
        new Batcher(
            owners,
            batch -> {
              size += batch.size;
              if (worthKeeping && size <= MAX_KEPT_ROWS) {
                copies.add(batch.copy());
              }
              sink.accept(batch);
            });
    producer.produce(out);
    out.flush();
    worthKeeping &= size <= MAX_KEPT_ROWS;
    kept = worthKeeping ? copies : null;
  }

  private final class Dispatch implements Sink {
    private final Reader reader;
    private LeafReaderContext leaf;
    private Sink sink;

    Dispatch(Reader reader) {
      this.reader = reader;
    }

    @Override
    public void accept(Batch batch) throws IOException {
      searcher.deadline().check();
      if (batch.leaf != leaf) {
        leaf = batch.leaf;
        sink = reader.open(leaf);
      }
      sink.accept(batch);
    }
  }
}
