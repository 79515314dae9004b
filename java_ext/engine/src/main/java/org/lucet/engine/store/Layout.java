package org.lucet.engine.store;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.search.CollectionStatistics;
import org.apache.lucene.search.Sort;
import org.apache.lucene.search.SortField;
import org.apache.lucene.search.SortedNumericSortField;
import org.apache.lucene.search.SortedSetSortField;
import org.apache.lucene.search.TermStatistics;
import org.apache.lucene.search.similarities.BM25Similarity;
import org.apache.lucene.search.similarities.Similarity;
import org.lucet.engine.analysis.Analyzers;
import org.lucet.engine.wire.Node;

/** The few things about a schema that Lucene needs outside any one plan or batch. Thread-safe. */
public final class Layout {
  /** Copying a larger segment into one file costs more than syncing its several files does. */
  public static final int MAX_COMPOUND_MB = 32;

  private static final double MAX_BUFFER_MB = 512;

  private final Map<String, Node> graphs = new ConcurrentHashMap<>();
  private final Map<String, Integer> gaps = new ConcurrentHashMap<>();
  private volatile Similarity similarity;
  private volatile Sort sort;

  /** Takes {@code [k1, b, sort keys, vector graphs, [text field, position gap]...]}. */
  public void update(Node layout) {
    similarity = new ScaledBm25(layout.floatValue(0), layout.floatValue(1));
    SortField[] keys = layout.nodes(2).stream().map(Layout::sortKey).toArray(SortField[]::new);
    sort = keys.length == 0 ? null : new Sort(keys);
    for (Node graph : layout.nodes(3)) {
      graphs.put(graph.string(0), graph);
    }
    for (Node gap : layout.nodes(4)) {
      gaps.put(gap.string(0), gap.integer(1));
    }
  }

  public Similarity similarity() {
    return similarity;
  }

  IndexWriterConfig writerConfig() {
    double heapMb = Runtime.getRuntime().maxMemory() / (double) (1 << 20);
    IndexWriterConfig config =
        new IndexWriterConfig(Analyzers.valueGaps(gaps))
            .setCodec(new VectorCodec(graphs))
            .setParentField(Reserved.PARENT)
            .setRAMBufferSizeMB(Math.min(heapMb / 8, MAX_BUFFER_MB))
            .setMaxFullFlushMergeWaitMillis(0) // Small segments merge after a commit, not in it.
            .setCommitOnClose(false);
    return sort == null ? config : config.setIndexSort(sort);
  }

  private static SortField sortKey(Node values) {
    return values.kind().equals("keyword")
        ? new SortedSetSortField(values.string(1), false)
        : new SortedNumericSortField(values.string(1), SortField.Type.LONG);
  }

  /** BM25 with the {@code k1 + 1} factor that Lucene dropped and Elasticsearch kept. */
  private static final class ScaledBm25 extends Similarity {
    private final BM25Similarity bm25;

    ScaledBm25(float k1, float b) {
      bm25 = new BM25Similarity(k1, b);
    }

    @Override
    public SimScorer scorer(float boost, CollectionStatistics field, TermStatistics... terms) {
      return bm25.scorer(boost * (1 + bm25.getK1()), field, terms);
    }

    @Override
    public String toString() {
      return bm25.toString();
    }
  }
}
