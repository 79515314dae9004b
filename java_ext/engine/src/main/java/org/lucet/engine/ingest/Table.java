package org.lucet.engine.ingest;

import java.util.ArrayList;
import java.util.List;
import org.apache.lucene.document.BinaryDocValuesField;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.NumericDocValuesField;
import org.apache.lucene.document.SortedDocValuesField;
import org.apache.lucene.document.StringField;
import org.apache.lucene.index.IndexableField;
import org.apache.lucene.util.BytesRef;
import org.lucet.engine.invert.Inverter;
import org.lucet.engine.store.Reserved;
import org.lucet.engine.wire.Node;

/** Documents as columns, with a further table for each nested field. Threads may share it. */
final class Table {
  private static final int RESERVED_FIELDS = 5;

  private record Nested(String path, Runs runs, Table table) {}

  private final List<Column> columns = new ArrayList<>();
  private final List<Nested> nested = new ArrayList<>();

  /** Takes {@code [row count, columns, [[path, the parent row of each child, table], ...]]}. */
  Table(Node table, Inverter inverter) {
    int rows = table.integer(0);
    for (Node column : table.nodes(1)) {
      columns.add(new Column(column, rows, inverter));
    }
    for (Node child : table.nodes(2)) {
      nested.add(
          new Nested(
              child.string(0), new Runs(child.node(1), rows), new Table(child.node(2), inverter)));
    }
  }

  boolean hasFloatVectors() {
    return columns.stream().anyMatch(Column::hasFloatVectors)
        || nested.stream().anyMatch(children -> children.table.hasFloatVectors());
  }

  /**
   * Appends a row's nested documents to {@code block} and then the row itself, which it returns.
   * All carry the id, so that deleting by it removes the whole block.
   */
  List<IndexableField> addTo(List<List<IndexableField>> block, int row, BytesRef id) {
    for (Nested children : nested) {
      int first = children.runs.start(row);
      for (int child = first; child < children.runs.start(row + 1); child++) {
        List<IndexableField> fields = children.table.addTo(block, child, id);
        fields.add(new StringField(Reserved.NESTED_PATH, children.path, Field.Store.NO));
        fields.add(new NumericDocValuesField(Reserved.NESTED_OFFSET, child - first));
      }
    }
    List<IndexableField> document = new ArrayList<>(2 * columns.size() + RESERVED_FIELDS);
    document.add(new StringField(Reserved.ID, id, Field.Store.NO));
    document.add(new SortedDocValuesField(Reserved.ID, id));
    document.add(new BinaryDocValuesField(Reserved.ID_BYTES, id));
    for (Column column : columns) {
      column.addTo(document, row);
    }
    block.add(document);
    return document;
  }
}
