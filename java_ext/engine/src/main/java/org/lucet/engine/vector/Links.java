package org.lucet.engine.vector;

import java.io.IOException;
import org.apache.lucene.codecs.KnnVectorsReader;
import org.apache.lucene.codecs.lucene99.Lucene99FlatVectorsReader;
import org.apache.lucene.codecs.lucene99.Lucene99HnswVectorsReader;
import org.apache.lucene.codecs.perfield.PerFieldKnnVectorsFormat;
import org.apache.lucene.util.hnsw.HnswGraph;

/** The edges of a layered graph whose nodes are vector ordinals. */
interface Links {
  /** The neighbours of a node that is on this level. The caller does not change them. */
  int[] of(int level, int node) throws IOException;

  /** Decodes a node's neighbours from Lucene's file. */
  static int[] read(HnswGraph graph, int level, int node) throws IOException {
    graph.seek(level, node);
    int[] neighbours = new int[graph.neighborCount()];
    for (int i = 0; i < neighbours.length; i++) {
      neighbours[i] = graph.nextNeighbor();
    }
    return neighbours;
  }

  /** A field's graph, which may be empty. Null unless it has Lucene's format for plain vectors. */
  static HnswGraph stored(KnnVectorsReader segment, String field) throws IOException {
    return segment instanceof PerFieldKnnVectorsFormat.FieldsReader fields
            && fields.getFieldReader(field) instanceof Lucene99HnswVectorsReader reader
            && reader.getFlatVectorsReader() instanceof Lucene99FlatVectorsReader
        ? reader.getGraph(field)
        : null;
  }
}
