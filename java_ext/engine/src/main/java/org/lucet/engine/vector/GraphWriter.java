package org.lucet.engine.vector;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.lucene.codecs.KnnFieldVectorsWriter;
import org.apache.lucene.codecs.KnnVectorsWriter;
import org.apache.lucene.codecs.hnsw.FlatVectorScorerUtil;
import org.apache.lucene.codecs.hnsw.FlatVectorsFormat;
import org.apache.lucene.codecs.hnsw.FlatVectorsReader;
import org.apache.lucene.codecs.hnsw.FlatVectorsWriter;
import org.apache.lucene.codecs.lucene99.Lucene99FlatVectorsFormat;
import org.apache.lucene.codecs.lucene99.Lucene99HnswVectorsFormat;
import org.apache.lucene.index.FieldInfo;
import org.apache.lucene.index.FieldInfos;
import org.apache.lucene.index.FloatVectorValues;
import org.apache.lucene.index.KnnVectorValues;
import org.apache.lucene.index.MergeState;
import org.apache.lucene.index.SegmentReadState;
import org.apache.lucene.index.SegmentWriteState;
import org.apache.lucene.index.Sorter;
import org.apache.lucene.util.FixedBitSet;
import org.apache.lucene.util.IORunnable;
import org.apache.lucene.util.IOUtils;
import org.apache.lucene.util.hnsw.HnswGraph;
import org.apache.lucene.util.hnsw.HnswGraphSearcher;
import org.lucet.engine.control.Workers;

/**
 * Writes float vectors in {@link Lucene99HnswVectorsFormat}. Lucene writes the vectors themselves.
 * The graphs are built from that file when the segment is flushed or merged, on several threads.
 */
public final class GraphWriter extends KnnVectorsWriter {
  private static final FlatVectorsFormat FLAT =
      new Lucene99FlatVectorsFormat(FlatVectorScorerUtil.getLucene99FlatVectorsScorer());

  /** With less of it left, nearly every node of a graph has lost a link. */
  private static final double MIN_LIVE_SHARE = 0.85;

  private final SegmentWriteState state;
  private final int maxConn;
  private final int beam;
  private final IORunnable flushCheck;
  private final List<FieldInfo> fields = new ArrayList<>();
  private FlatVectorsWriter flat;

  /** Null in a flush. */
  private MergeState merge;

  /** {@code flushCheck} throws if a flush is no longer wanted. */
  public GraphWriter(SegmentWriteState state, int maxConn, int beam, IORunnable flushCheck)
      throws IOException {
    this.state = state;
    this.maxConn = maxConn;
    this.beam = beam;
    this.flushCheck = flushCheck;
    flat = FLAT.fieldsWriter(state);
  }

  @Override
  public KnnFieldVectorsWriter<?> addField(FieldInfo field) throws IOException {
    fields.add(field);
    return flat.addField(field);
  }

  @Override
  public void flush(int maxDoc, Sorter.DocMap sortMap) throws IOException {
    flat.flush(maxDoc, sortMap);
  }

  @Override
  public IORunnable mergeOneField(FieldInfo field, MergeState merge) throws IOException {
    this.merge = merge;
    fields.add(field);
    return flat.mergeOneField(field, merge);
  }

  @Override
  public void finish() throws IOException {
    flat.finish();
    close();
    SegmentReadState written =
        new SegmentReadState(
            state.directory,
            state.segmentInfo,
            new FieldInfos(fields.toArray(FieldInfo[]::new)),
            state.context,
            state.segmentSuffix);
    try (FlatVectorsReader reader = FLAT.fieldsReader(written);
        GraphFiles files = new GraphFiles(state, maxConn)) {
      files.start();
      for (FieldInfo field : fields) {
        files.write(field, build(field, reader.getFloatVectorValues(field.name)));
      }
      files.finish();
    }
  }

  private Graph build(FieldInfo field, FloatVectorValues vectors) throws IOException {
    Graph graph = new Graph(vectors.size());
    int threshold = Lucene99HnswVectorsFormat.HNSW_GRAPH_THRESHOLD;
    if (graph.size > Math.max(1, HnswGraphSearcher.expectedVisitedNodes(threshold, graph.size))) {
      FixedBitSet bereft =
          merge == null ? new FixedBitSet(graph.size) : adoptLargest(graph, field.name, vectors);
      GraphBuilder.complete(
          graph, bereft, vectors, field.getVectorSimilarityFunction(), settings());
    }
    return graph;
  }

  /** A caller waits for a flush or a forced merge. Other merges leave cores to searches. */
  private GraphBuilder.Settings settings() {
    boolean awaited = merge == null || state.context.mergeInfo().mergeMaxNumSegments() != -1;
    return new GraphBuilder.Settings(
        maxConn,
        beam,
        awaited ? Workers.CORES : Math.ceilDiv(Workers.CORES, 2),
        merge == null ? flushCheck : merge::checkAborted);
  }

  /** Starts from the largest merged graph that is worth keeping. Returns the nodes to repair. */
  private FixedBitSet adoptLargest(Graph graph, String field, FloatVectorValues merged)
      throws IOException {
    HnswGraph largest = null;
    int[] numbers = null;
    for (int i = 0; i < merge.knnVectorsReaders.length; i++) {
      HnswGraph stored =
          MergedVectorValues.hasVectorValues(merge.fieldInfos[i], field)
              ? Links.stored(merge.knnVectorsReaders[i], field)
              : null;
      if (stored != null
          && stored.maxConn() == maxConn
          && stored.size() > (largest == null ? 0 : largest.size())) {
        int[] renumbered = renumber(i, field, merged);
        long live = Arrays.stream(renumbered).filter(node -> node >= 0).count();
        if (live >= MIN_LIVE_SHARE * stored.size()) {
          largest = stored;
          numbers = renumbered;
        }
      }
    }
    return largest == null ? new FixedBitSet(graph.size) : graph.adopt(largest, numbers);
  }

  /** The new ordinal of each of a segment's vectors, or -1. A merge keeps a segment's order. */
  private int[] renumber(int segment, String field, FloatVectorValues merged) throws IOException {
    FloatVectorValues vectors = merge.knnVectorsReaders[segment].getFloatVectorValues(field);
    KnnVectorValues.DocIndexIterator after = merged.copy().iterator();
    int[] numbers = new int[vectors.size()];
    for (int node = 0; node < numbers.length; node++) {
      int doc = merge.docMaps[segment].get(vectors.ordToDoc(node));
      if (doc >= 0) {
        after.advance(doc);
      }
      numbers[node] = doc < 0 ? -1 : after.index();
    }
    return numbers;
  }

  @Override
  public long ramBytesUsed() {
    return flat == null ? 0 : flat.ramBytesUsed();
  }

  @Override
  public void close() throws IOException {
    FlatVectorsWriter open = flat;
    flat = null;
    IOUtils.close(open);
  }
}
