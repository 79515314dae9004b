package org.lucet.engine.vector;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.lucene.codecs.hnsw.FlatVectorScorerUtil;
import org.apache.lucene.index.FloatVectorValues;
import org.apache.lucene.index.KnnVectorValues;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.search.ScoreDoc;
import org.apache.lucene.util.ArrayUtil;
import org.apache.lucene.util.Bits;
import org.apache.lucene.util.TernaryLongHeap;
import org.lucet.engine.control.Deadline;

/**
 * One query's search of the segments that have a {@link SegmentCopy}. It gathers the vectors that
 * may be among the nearest k by their estimates, and scores only those in full precision.
 */
public final class Shortlist {
  /** Fewer candidates would not show whether the estimates tell them apart. */
  private static final int MIN_BEAM = 8;

  private static final int SCANNED_AT_ONCE = 16;
  private static final int SCANNED_PER_CHECK = 1024;
  private static final ThreadLocal<Walker> WALKERS = ThreadLocal.withInitial(Walker::new);

  /** How a search of a graph ended. Only the first adds to the list. */
  public enum Walk {
    DONE,
    /** It visited more vectors than a scan would, or reached too few. */
    FUTILE,
    /** The codes cannot tell the nearest vectors apart. */
    BLURRED
  }

  private final String field;
  private final float[] query;
  private final int beam;
  private final Deadline deadline;
  private final List<Segment> segments = new ArrayList<>();

  /** Of the farthest that each vector may be. Whatever is surely beyond the kth is out. */
  private final Lowest farthest;

  /** Of the estimates from graphs, so that each segment's search builds on those before it. */
  private final Lowest candidates;

  private float[] lastWalked = {};

  public Shortlist(String field, float[] query, int k, int candidates, Deadline deadline) {
    this.field = field;
    this.query = query;
    this.deadline = deadline;
    beam = Math.max(candidates, MIN_BEAM);
    farthest = new Lowest(k);
    this.candidates = new Lowest(beam);
  }

  /** Null if the segment has no copy. */
  public Segment open(LeafReaderContext leaf, FloatVectorValues vectors) throws IOException {
    SegmentCopy copy = SegmentCopy.of(leaf.reader(), field, vectors);
    if (copy == null) {
      return null;
    }
    segments.add(new Segment(leaf, vectors, copy));
    return segments.getLast();
  }

  /** Adds the hits that are still in the running, with Lucene's scores and index-wide doc ids. */
  public void score(List<ScoreDoc> hits) throws IOException {
    for (Segment segment : segments) {
      segment.score(hits);
    }
  }

  /** One segment's part of the list. */
  public final class Segment {
    private final LeafReaderContext leaf;
    private final FloatVectorValues vectors;
    private final SegmentCopy copy;
    private final CodeProbe probe;

    /** Keys of the nearest that each vector may be. */
    private long[] listed = new long[32];

    private int count;

    private Segment(LeafReaderContext leaf, FloatVectorValues vectors, SegmentCopy copy) {
      this.leaf = leaf;
      this.vectors = vectors;
      this.copy = copy;
      probe = new CodeProbe(copy.codes, vectors);
      probe.aim(query);
    }

    /** Keeps at {@code least} so many candidates, however good those of other segments are. */
    public Walk walk(int least, Bits acceptedDocs, int visits) throws IOException {
      if (copy.levels() == 0) {
        return Walk.FUTILE;
      }
      Links links = copy.links(leaf.reader(), deadline);
      Walker walker = WALKERS.get();
      walker.start(vectors.size(), copy.entry, probe);
      for (int level = copy.levels() - 1; level > 0; level--) {
        walker.descend(links, level, probe);
      }
      int fewest = Math.max(least, MIN_BEAM);
      Bits accepted = vectors.getAcceptOrds(acceptedDocs);
      Nearest found =
          walker.search(links, 0, probe, new Walker.Beam(fewest, beam, bound(), accepted, visits));
      if (found == null || found.size() < (candidates.isFull() ? fewest : beam)) {
        return Walk.FUTILE;
      }
      if (probe.blurs(found, found.size())) {
        return Walk.BLURRED;
      }
      for (int i = 0; i < found.size(); i++) {
        int node = found.nodes()[i];
        float distance = found.distances()[i];
        offer(node, distance, probe.likelyMargin(node, distance));
      }
      lastWalked = found.distances();
      return Walk.DONE;
    }

    /** Loses none of the true nearest among these documents, nor any that ties with them. */
    public void scan(DocIdSetIterator docs) throws IOException {
      KnnVectorValues.DocIndexIterator having = vectors.iterator();
      int[] nodes = new int[SCANNED_AT_ONCE];
      float[] distances = new float[SCANNED_AT_ONCE];
      int size = 0;
      int scanned = 0;
      for (int doc = docs.nextDoc(); doc != DocIdSetIterator.NO_MORE_DOCS; doc = docs.nextDoc()) {
        if ((having.docID() < doc ? having.advance(doc) : having.docID()) == doc) {
          nodes[size++] = having.index();
        }
        if (size == nodes.length) {
          scan(nodes, size, distances);
          size = 0;
        }
        if (++scanned % SCANNED_PER_CHECK == 0) {
          deadline.check();
        }
      }
      scan(nodes, size, distances);
    }

    private void scan(int[] nodes, int size, float[] distances) throws IOException {
      probe.measure(nodes, 0, size, distances);
      for (int i = 0; i < size; i++) {
        offer(nodes[i], distances[i], probe.certainMargin(nodes[i], distances[i]));
      }
    }

    private void offer(int node, float distance, float margin) {
      if (!(distance - margin > farthest.limit)) {
        farthest.offer(distance + margin);
        listed = ArrayUtil.grow(listed, count + 1);
        listed[count++] = Nearest.key(distance - margin, node);
      }
    }

    private void score(List<ScoreDoc> hits) throws IOException {
      int[] nodes = new int[count];
      int size = 0;
      for (int i = 0; i < count; i++) {
        if (!(Nearest.distance(listed[i]) > farthest.limit)) {
          nodes[size++] = Nearest.node(listed[i]);
        }
      }
      if (size == 0) {
        return;
      }
      float[] scores = new float[size];
      FlatVectorScorerUtil.getLucene99FlatVectorsScorer()
          .getRandomVectorScorer(copy.similarity, vectors, query)
          .bulkScore(nodes, scores, size);
      for (int i = 0; i < size; i++) {
        hits.add(new ScoreDoc(leaf.docBase + vectors.ordToDoc(nodes[i]), scores[i]));
      }
    }
  }

  /** The last walk counts only now, as a search of one segment needs no bound. */
  private float bound() {
    for (float distance : lastWalked) {
      candidates.offer(distance);
    }
    lastWalked = new float[0];
    return candidates.limit;
  }

  /** Follows the nth lowest of some numbers. */
  private static final class Lowest {
    private final int n;
    private final TernaryLongHeap complements;

    /** Infinite until there are n. */
    float limit = Float.POSITIVE_INFINITY;

    Lowest(int n) {
      this.n = n;
      complements = new TernaryLongHeap(n);
    }

    boolean isFull() {
      return complements.size() == n;
    }

    void offer(float value) {
      if (value < limit) {
        complements.insertWithOverflow(~Nearest.key(value, 0));
        limit = isFull() ? Nearest.distance(~complements.top()) : limit;
      }
    }
  }
}
