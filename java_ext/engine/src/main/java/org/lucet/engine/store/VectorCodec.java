package org.lucet.engine.store;

import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.lucene.codecs.KnnVectorsFormat;
import org.apache.lucene.codecs.KnnVectorsReader;
import org.apache.lucene.codecs.KnnVectorsWriter;
import org.apache.lucene.codecs.lucene104.Lucene104Codec;
import org.apache.lucene.codecs.lucene104.Lucene104HnswScalarQuantizedVectorsFormat;
import org.apache.lucene.codecs.lucene99.Lucene99HnswVectorsFormat;
import org.apache.lucene.index.SegmentReadState;
import org.apache.lucene.index.SegmentWriteState;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.FilterDirectory;
import org.apache.lucene.util.IORunnable;
import org.apache.lucene.util.quantization.QuantizedByteVectorValues.ScalarEncoding;
import org.lucet.engine.vector.GraphWriter;
import org.lucet.engine.wire.Node;

/** Lucene's own codec, with the graph settings of each vector field. Stock Lucene reads it. */
final class VectorCodec extends Lucene104Codec {
  private final Map<String, Node> graphs;

  /**
   * {@code graphs} holds {@code [field, encoding or null, m, ef_construction, element]} by field.
   */
  VectorCodec(Map<String, Node> graphs) {
    this.graphs = graphs;
  }

  private final Map<Node, KnnVectorsFormat> formats = new ConcurrentHashMap<>();

  @Override
  public KnnVectorsFormat getKnnVectorsFormatForField(String field) {
    return formats.computeIfAbsent(graphs.get(field), Format::new);
  }

  private static KnnVectorsFormat stockFormat(Node graph) {
    return graph.has(1)
        ? new Lucene104HnswScalarQuantizedVectorsFormat(
            ScalarEncoding.valueOf(graph.string(1)), graph.integer(2), graph.integer(3))
        : new Lucene99HnswVectorsFormat(graph.integer(2), graph.integer(3));
  }

  /** Throws once the write that a directory serves is rolled back. */
  private static IORunnable rollbackCheck(Directory directory) {
    return directory instanceof IndexDirectory files
        ? files::refuseIfAbandoned
        : rollbackCheck(((FilterDirectory) directory).getDelegate());
  }

  /** The stock format by name and on disk, with a faster writer and no cap of 1,024 dimensions. */
  private static final class Format extends KnnVectorsFormat {
    private final Node graph;
    private final KnnVectorsFormat stock;

    Format(Node graph) {
      this(graph, stockFormat(graph));
    }

    private Format(Node graph, KnnVectorsFormat stock) {
      super(stock.getName());
      this.graph = graph;
      this.stock = stock;
    }

    @Override
    public KnnVectorsWriter fieldsWriter(SegmentWriteState state) throws IOException {
      return graph.has(1) || graph.string(4).equals("bytes")
          ? stock.fieldsWriter(state)
          : new GraphWriter(
              state, graph.integer(2), graph.integer(3), rollbackCheck(state.directory));
    }

    @Override
    public KnnVectorsReader fieldsReader(SegmentReadState state) throws IOException {
      return stock.fieldsReader(state);
    }

    @Override
    public int getMaxDimensions(String field) {
      return Integer.MAX_VALUE;
    }
  }
}
