package org.lucet.engine.ingest;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexableField;
import org.apache.lucene.index.Term;
import org.apache.lucene.util.BytesRef;
import org.lucet.engine.control.Failure;
import org.lucet.engine.invert.Inverter;
import org.lucet.engine.store.Reserved;
import org.lucet.engine.store.Sources;
import org.lucet.engine.wire.Node;

/** Documents that crossed from Python together. Threads may share it. */
public final class Batch {
  private final List<BytesRef> ids;
  private final Node sources;
  private final Node columns;
  private final int bytes;

  /** Takes {@code [ids, sources, table]}, and its size on the wire. */
  public Batch(Node batch, int bytes) {
    this.bytes = bytes;
    ids = batch.terms(0);
    sources = batch.node(1);
    columns = batch.node(2);
  }

  List<BytesRef> ids() {
    return ids;
  }

  int bytes() {
    return bytes;
  }

  Table table(Inverter inverter) {
    return new Table(columns, inverter);
  }

  /** Writes one row of the table, in place of any document with its id, unless that is new. */
  void write(Table table, int row, boolean isNew, IndexWriter writer) throws IOException {
    BytesRef id = ids.get(row);
    try {
      // Built while Lucene holds a buffer for it. Between two documents another lane may take that
      // buffer, which then moves to another core's cache.
      Iterable<List<IndexableField>> block = () -> block(table, row).iterator();
      writer.updateDocuments(isNew ? null : new Term(Reserved.ID, id), block);
    } catch (IllegalArgumentException e) {
      throw new Failure(
          Failure.Kind.DOCUMENT, "document \"" + id.utf8ToString() + "\": " + e.getMessage(), e);
    }
  }

  private List<List<IndexableField>> block(Table table, int row) {
    List<List<IndexableField>> block = new ArrayList<>(1);
    Sources.addTo(table.addTo(block, row, ids.get(row)), sources.term(row));
    return block;
  }
}
