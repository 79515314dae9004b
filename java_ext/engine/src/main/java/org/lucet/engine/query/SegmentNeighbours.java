package org.lucet.engine.query;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.lucene.index.FloatVectorValues;
import org.apache.lucene.index.KnnVectorValues;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.search.AcceptDocs;
import org.apache.lucene.search.ConjunctionUtils;
import org.apache.lucene.search.DocAndFloatFeatureBuffer;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.search.KnnCollector;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreDoc;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.search.Scorer;
import org.apache.lucene.search.TopKnnCollector;
import org.apache.lucene.search.VectorScorer;
import org.apache.lucene.search.Weight;
import org.apache.lucene.search.join.BitSetProducer;
import org.apache.lucene.search.join.DiversifyingNearestChildrenKnnCollectorManager;
import org.apache.lucene.search.knn.KnnSearchStrategy;
import org.apache.lucene.util.BitSet;
import org.apache.lucene.util.BitSetIterator;
import org.apache.lucene.util.Bits;
import org.apache.lucene.util.SparseFixedBitSet;
import org.lucet.engine.vector.Shortlist;
import org.lucet.search.TopScores;
import org.lucet.view.ViewReader;

/** One kNN clause's search of each segment: exact or by the graph, whichever costs less. */
final class SegmentNeighbours {
  /** A graph search visits about this many vectors for each candidate that it keeps. */
  private static final double VISITS_PER_CANDIDATE = 16;

  private static final double DEVIATIONS = 3;

  /** A narrower search of a graph often fails to reach the right region at all. */
  private static final int MIN_SHARE = 24;

  private static final KnnSearchStrategy STRATEGY = KnnSearchStrategy.Hnsw.DEFAULT;

  private final Searcher searcher;
  private final VectorTarget target;
  private final int k;
  private final int candidates;
  private final boolean quantized;

  /** Unless null, the vectors are passages, and only the best of each parent counts. */
  private final BitSetProducer parents;

  /** Null unless the vectors are plain floats, each of which counts. */
  private final Shortlist shortlist;

  private final List<ScoreDoc> hits = new ArrayList<>();

  /** Lucene's searches for only a share of the candidates, which may have to be made again. */
  private final List<Partial> partials = new ArrayList<>();

  /** A segment's documents that the clause may return. {@code count} may overstate them. */
  private record Eligible(LeafReaderContext leaf, AcceptDocs docs, boolean filtered, int count) {
    DocIdSetIterator iterator() throws IOException {
      return filtered ? docs.iterator() : ViewReader.visibleDocs(leaf.reader());
    }
  }

  private record Partial(Eligible eligible, ScoreDoc[] bestFirst) {}

  SegmentNeighbours(
      Searcher searcher,
      VectorTarget target,
      int k,
      int candidates,
      boolean quantized,
      BitSetProducer parents) {
    this.parents = parents;
    this.searcher = searcher;
    this.target = target;
    this.k = k;
    this.candidates = candidates;
    this.quantized = quantized;
    shortlist =
        target instanceof VectorTarget.Floats floats && parents == null && !quantized
            ? new Shortlist(floats.field(), floats.vector(), k, candidates, searcher.deadline())
            : null;
  }

  /** The nearest k that pass the filter, and maybe more, with exact scores and in no order. */
  List<ScoreDoc> find(Query filter) throws IOException {
    Weight weight =
        filter == null
            ? null
            : searcher.createWeight(searcher.rewrite(filter), ScoreMode.COMPLETE_NO_SCORES, 1);
    // The largest segment likely has the best candidates, which shorten the other searches.
    List<LeafReaderContext> leaves = new ArrayList<>(searcher.getLeafContexts());
    leaves.sort((a, b) -> Integer.compare(b.reader().numDocs(), a.reader().numDocs()));
    for (LeafReaderContext leaf : leaves) {
      searcher.deadline().check();
      search(leaf, weight);
    }
    if (shortlist != null) {
      shortlist.score(hits);
    }
    if (!partials.isEmpty()) {
      completePartials();
    }
    return hits;
  }

  private void search(LeafReaderContext leaf, Weight filter) throws IOException {
    LeafReader segment = leaf.reader();
    KnnVectorValues vectors = target.values(segment);
    if (vectors == null || vectors.size() == 0 || segment.numDocs() == 0) {
      return;
    }
    Eligible eligible = eligible(leaf, filter, vectors);
    int count = eligible.count();
    if (count == 0) {
      return;
    }
    // The graph walks past rejected vectors too, so it costs more the fewer are accepted.
    boolean graphIsCheaper = count > VISITS_PER_CANDIDATE * candidates * vectors.size() / count;
    Shortlist.Segment copy =
        shortlist == null || count <= k ? null : shortlist.open(leaf, (FloatVectorValues) vectors);
    if (graphIsCheaper && searchGraph(eligible, copy)) {
      return;
    }
    if (copy != null) {
      copy.scan(eligible.iterator());
    } else {
      exact(leaf, eligible.iterator());
    }
  }

  /** False if the graph visited more vectors than an exact search would, or reached too few. */
  private boolean searchGraph(Eligible eligible, Shortlist.Segment copy) throws IOException {
    if (parents != null) {
      return searchPassages(eligible.leaf(), eligible.docs(), eligible.count());
    }
    if (copy != null) {
      // This walk widens by itself where it does well, so a narrow search needs no wide minimum.
      int share = share(eligible.leaf(), Math.min(MIN_SHARE, candidates / 4));
      Shortlist.Walk walk = copy.walk(share, eligible.docs().bits(), eligible.count());
      if (walk != Shortlist.Walk.BLURRED) {
        return walk == Shortlist.Walk.DONE;
      }
    }
    return searchByLucene(eligible, share(eligible.leaf(), MIN_SHARE));
  }

  private boolean searchByLucene(Eligible eligible, int beam) throws IOException {
    LeafReaderContext leaf = eligible.leaf();
    KnnCollector collector = new TopKnnCollector(beam, eligible.count(), STRATEGY);
    target.searchGraph(leaf.reader(), collector, eligible.docs());
    ScoreDoc[] found = collector.topDocs().scoreDocs;
    if (collector.earlyTerminated() || found.length < beam) {
      return false;
    }
    if (quantized) {
      rescore(leaf.reader(), found);
    }
    for (ScoreDoc hit : found) {
      hit.doc += leaf.docBase;
    }
    if (beam < candidates) {
      partials.add(new Partial(eligible, found));
    } else {
      Collections.addAll(hits, found);
    }
    return true;
  }

  /** Searches a segment again, in full, if even the last of its share is a candidate overall. */
  private void completePartials() throws IOException {
    double[] scores =
        Stream.concat(hits.stream(), partials.stream().flatMap(each -> Stream.of(each.bestFirst())))
            .mapToDouble(hit -> hit.score)
            .sorted()
            .toArray();
    double lowest = scores[Math.max(0, scores.length - candidates)];
    for (Partial partial : partials) {
      searcher.deadline().check();
      ScoreDoc[] found = partial.bestFirst();
      if (found[found.length - 1].score < lowest) {
        Collections.addAll(hits, found);
      } else if (!searchByLucene(partial.eligible(), candidates)) {
        exact(partial.eligible().leaf(), partial.eligible().iterator());
      }
    }
  }

  /**
   * How many of the candidates a segment holds at most, if they are spread evenly. Lucene allows
   * for 16 deviations, which searches each of two segments for all of them. A segment that holds
   * more than its share gets a wider search in any case.
   */
  private int share(LeafReaderContext leaf, int least) {
    double part = leaf.reader().numDocs() / (double) searcher.getIndexReader().numDocs();
    double share = candidates * part + DEVIATIONS * Math.sqrt(candidates * part * (1 - part));
    return (int) Math.min(candidates, Math.max(least, Math.ceil(share)));
  }

  /** The graph finds parents. It may miss a parent's best passage, so all of theirs are scored. */
  private boolean searchPassages(LeafReaderContext leaf, AcceptDocs accept, int accepted)
      throws IOException {
    KnnCollector collector =
        new DiversifyingNearestChildrenKnnCollectorManager(candidates, parents, searcher)
            .newCollector(accepted, STRATEGY, leaf);
    target.searchGraph(leaf.reader(), collector, accept);
    ScoreDoc[] found = collector.topDocs().scoreDocs;
    if (collector.earlyTerminated() || found.length < candidates) {
      return false;
    }
    BitSet ends = parents.getBitSet(leaf);
    Bits allowed = accept.bits();
    BitSet siblings = new SparseFixedBitSet(leaf.reader().maxDoc());
    for (ScoreDoc hit : found) {
      for (int doc = ends.prevSetBit(hit.doc) + 1; !ends.get(doc); doc++) {
        if (allowed == null || allowed.get(doc)) {
          siblings.set(doc);
        }
      }
    }
    exact(leaf, new BitSetIterator(siblings, found.length));
    return true;
  }

  private void rescore(LeafReader segment, ScoreDoc[] hits) throws IOException {
    Arrays.sort(hits, Comparator.comparingInt(hit -> hit.doc));
    VectorScorer scorer = target.exactScorer(segment);
    DocIdSetIterator docs = scorer.iterator();
    for (ScoreDoc hit : hits) {
      docs.advance(hit.doc);
      hit.score = scorer.score();
    }
    Arrays.sort(hits, (a, b) -> Float.compare(b.score, a.score));
  }

  private void exact(LeafReaderContext leaf, DocIdSetIterator docs) throws IOException {
    TopScores top = searcher.topScores(k);
    TopScores.Leaf best = top.leaf(leaf);
    VectorScorer.Bulk scorer = target.exactScorer(leaf.reader()).bulk(docs);
    DocAndFloatFeatureBuffer scored = new DocAndFloatFeatureBuffer();
    BestPassages passages =
        parents == null ? null : new BestPassages(parents.getBitSet(leaf), best);
    do {
      searcher.deadline().check();
      scorer.nextDocsAndScores(DocIdSetIterator.NO_MORE_DOCS, null, scored);
      for (int i = 0; i < scored.size; i++) {
        if (passages == null) {
          best.offer(scored.docs[i], scored.features[i]);
        } else {
          passages.offer(scored.docs[i], scored.features[i]);
        }
      }
    } while (scored.size > 0);
    if (passages != null) {
      passages.flush();
    }
    best.finish();
    Collections.addAll(hits, top.hits());
  }

  /** Takes passages in order, and passes on each parent's best: of equals, the first. */
  private static final class BestPassages {
    private final BitSet parents;
    private final TopScores.Leaf top;
    private int parent = -1;
    private int best;
    private float bestScore;

    BestPassages(BitSet parents, TopScores.Leaf top) {
      this.parents = parents;
      this.top = top;
    }

    void offer(int doc, float score) throws IOException {
      if (doc > parent) {
        flush();
        parent = parents.nextSetBit(doc);
      } else if (score <= bestScore) {
        return;
      }
      best = doc;
      bestScore = score;
    }

    void flush() throws IOException {
      if (parent >= 0) {
        top.offer(best, bestScore);
      }
    }
  }

  private static Eligible eligible(LeafReaderContext leaf, Weight filter, KnnVectorValues vectors)
      throws IOException {
    LeafReader segment = leaf.reader();
    if (filter == null) {
      AcceptDocs live = AcceptDocs.fromLiveDocs(segment.getLiveDocs(), segment.maxDoc());
      return new Eligible(leaf, live, false, Math.min(vectors.size(), segment.numDocs()));
    }
    AcceptDocs passing =
        AcceptDocs.fromIteratorSupplier(
            () -> {
              Scorer scorer = filter.scorer(leaf);
              if (scorer == null) {
                return DocIdSetIterator.empty();
              }
              return vectors.size() == segment.maxDoc()
                  ? scorer.iterator()
                  : ConjunctionUtils.intersectIterators(
                      List.of(scorer.iterator(), vectors.copy().iterator()));
            },
            segment.getLiveDocs(),
            segment.maxDoc());
    return new Eligible(leaf, passing, true, passing.cost());
  }
}
