package org.lucet.engine.ingest;

import java.util.Arrays;
import java.util.List;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.document.DoubleField;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.KeywordField;
import org.apache.lucene.document.KnnByteVectorField;
import org.apache.lucene.document.KnnFloatVectorField;
import org.apache.lucene.document.LatLonDocValuesField;
import org.apache.lucene.document.LatLonPoint;
import org.apache.lucene.document.LateInteractionField;
import org.apache.lucene.document.LongField;
import org.apache.lucene.document.SortedNumericDocValuesField;
import org.apache.lucene.document.StringField;
import org.apache.lucene.index.IndexableField;
import org.apache.lucene.index.VectorSimilarityFunction;
import org.lucet.engine.analysis.Analyzers;
import org.lucet.engine.invert.Inverter;
import org.lucet.engine.wire.Node;

/** One field's values for the rows of a {@link Table}. Threads may share it. */
final class Column {
  /** Adds the Lucene fields for the values {@code from} up to {@code to}, all of one row. */
  private interface Values {
    void addTo(List<IndexableField> document, int from, int to);
  }

  private interface Value {
    void addTo(List<IndexableField> document, int index);
  }

  private final Runs runs;
  private final Values values;
  private final boolean floatVectors;

  /** Takes {@code [the row of each value or null, [kind, field, values, settings...]]}. */
  Column(Node column, int rows, Inverter inverter) {
    runs = new Runs(column.node(0), rows);
    values = values(column.node(1), inverter);
    floatVectors = column.node(1).kind().equals("floats");
  }

  boolean hasFloatVectors() {
    return floatVectors;
  }

  void addTo(List<IndexableField> document, int row) {
    int from = runs.start(row);
    int to = runs.start(row + 1);
    if (from < to) {
      values.addTo(document, from, to);
    }
  }

  private static Values values(Node data, Inverter inverter) {
    if (data.kind().equals("text")) {
      return text(data.string(1), data.node(2), Analyzers.get(data.node(3)), inverter);
    }
    Value value = value(data);
    return (document, from, to) -> {
      for (int i = from; i < to; i++) {
        value.addTo(document, i);
      }
    };
  }

  private static Values text(String field, Node texts, Analyzer analyzer, Inverter inverter) {
    return (document, from, to) -> {
      String[] strings = new String[to - from];
      Arrays.setAll(strings, i -> texts.string(from + i));
      inverter.addText(document, field, analyzer, strings);
    };
  }

  private static Value value(Node data) {
    String field = data.string(1);
    Node values = data.node(2);
    return switch (data.kind()) {
      case "keyword" ->
          (document, i) -> document.add(new KeywordField(field, values.term(i), Field.Store.NO));
      case "long" ->
          (document, i) -> document.add(new LongField(field, values.longValue(i), Field.Store.NO));
      // Adding zero turns -0.0, which would sort apart, into 0.0.
      case "double" ->
          (document, i) ->
              document.add(new DoubleField(field, values.doubleValue(i) + 0.0, Field.Store.NO));
      case "boolean" ->
          (document, i) -> {
            document.add(new StringField(field, values.bool(i) ? "T" : "F", Field.Store.NO));
            document.add(new SortedNumericDocValuesField(field, values.bool(i) ? 1 : 0));
          };
      case "points" ->
          (document, i) -> {
            for (Node point : values.nodes(i)) {
              double latitude = point.doubleValue(0);
              double longitude = point.doubleValue(1);
              document.add(new LatLonPoint(field, latitude, longitude));
              document.add(new LatLonDocValuesField(field, latitude, longitude));
            }
          };
      case "floats" -> {
        var similarity = VectorSimilarityFunction.valueOf(data.string(3));
        yield (document, i) ->
            document.add(new KnnFloatVectorField(field, values.floats(i), similarity));
      }
      case "bytes" -> {
        var similarity = VectorSimilarityFunction.valueOf(data.string(3));
        yield (document, i) ->
            document.add(new KnnByteVectorField(field, values.bytes(i), similarity));
      }
      case "matrix" ->
          (document, i) ->
              document.add(new LateInteractionField(field, values.matrix(i, data.integer(3))));
      default -> throw new IllegalStateException("unknown column kind " + data.kind());
    };
  }
}
