package org.lucet.engine.terms;

import static org.apache.lucene.search.DocIdSetIterator.NO_MORE_DOCS;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.tokenattributes.TermFrequencyAttribute;
import org.apache.lucene.analysis.tokenattributes.TermToBytesRefAttribute;
import org.apache.lucene.index.BinaryDocValues;
import org.apache.lucene.index.DocValues;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.MultiTerms;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.index.TermVectors;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.search.ScoreDoc;
import org.apache.lucene.store.ByteBuffersDataOutput;
import org.apache.lucene.util.Bits;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.IOFunction;
import org.apache.lucene.util.StringHelper;
import org.lucet.engine.analysis.Analyzers;
import org.lucet.engine.control.Failure;
import org.lucet.engine.highlight.SourceValues;
import org.lucet.engine.query.Searcher;
import org.lucet.engine.search.PerDocument;
import org.lucet.engine.search.Stored;
import org.lucet.engine.shard.Shards;
import org.lucet.engine.store.Reserved;
import org.lucet.engine.wire.Node;

/** A view's inverted index as columns. A column of numbers is the bytes of little-endian longs. */
public final class TermTables {
  private static final int[] NO_POSITIONS = {};

  private record Posting(BytesRef id, int freq, int[] positions) {
    Object[] row() {
      return new Object[] {id, freq, Arrays.stream(positions).boxed().toList()};
    }

    static Posting of(Node row) {
      int[] positions = new int[row.node(2).size()];
      Arrays.setAll(positions, row.node(2)::integer);
      return new Posting(row.term(0), row.integer(1), positions);
    }
  }

  private record Counted(BytesRef term, long documents, long occurrences) {
    Object[] row() {
      return new Object[] {term, documents, occurrences};
    }

    Counted plus(Counted other) {
      return new Counted(term, documents + other.documents, occurrences + other.occurrences);
    }
  }

  private TermTables() {}

  /** {@code ["terms", field, prefix, limit]} gives {@code [terms, documents, occurrences]}. */
  public static Object[] terms(Node plan, Searcher searcher) throws IOException {
    List<Counted> found = new ArrayList<>();
    Terms all = MultiTerms.getTerms(searcher.getIndexReader(), plan.string(1));
    TermsEnum terms = all == null ? TermsEnum.EMPTY : all.iterator();
    BytesRef prefix = plan.term(2);
    BytesRef term = terms.seekCeil(prefix) == TermsEnum.SeekStatus.END ? null : terms.term();
    while (term != null
        && found.size() < plan.integer(3)
        && StringHelper.startsWith(term, prefix)) {
      searcher.deadline().check();
      found.add(new Counted(BytesRef.deepCopyOf(term), terms.docFreq(), terms.totalTermFreq()));
      term = terms.next();
    }
    Shards shards = searcher.shards();
    return shards.several()
        ? shards.merged(
            "terms",
            found.stream().map(Counted::row).toArray(),
            3,
            states -> termColumns(summed(states, plan.integer(3))))
        : termColumns(found);
  }

  private static List<Counted> summed(List<Node> states, int limit) {
    SortedMap<BytesRef, Counted> sums = new TreeMap<>();
    for (Node state : states) {
      for (int i = 0; i < state.size(); i++) {
        Node row = state.node(i);
        Counted counted = new Counted(row.term(0), row.longValue(1), row.longValue(2));
        sums.merge(counted.term, counted, Counted::plus);
      }
    }
    return sums.values().stream().limit(limit).toList();
  }

  private static Object[] termColumns(List<Counted> terms) {
    ByteBuffersDataOutput documents = new ByteBuffersDataOutput();
    ByteBuffersDataOutput occurrences = new ByteBuffersDataOutput();
    for (Counted term : terms) {
      documents.writeLong(term.documents);
      occurrences.writeLong(term.occurrences);
    }
    return new Object[] {
      terms.stream().map(Counted::term).toList(), documents.toArrayCopy(), occurrences.toArrayCopy()
    };
  }

  /**
   * {@code ["postings", field, terms, whether to list positions]} gives {@code [the number of rows
   * of each term, ids, frequencies, all positions]}.
   */
  public static Object[] postings(Node plan, Searcher searcher) throws IOException {
    List<BytesRef> terms = plan.terms(2);
    IOFunction<Integer, List<Posting>> own =
        index -> {
          List<Posting> postings = new ArrayList<>();
          for (LeafReaderContext leaf : searcher.getLeafContexts()) {
            searcher.deadline().check();
            read(leaf, plan.string(1), terms.get(index), plan.bool(3), postings);
          }
          return postings;
        };
    if (!searcher.shards().several()) {
      return postingColumns(terms.size(), own);
    }
    Object[] state = new Object[terms.size()];
    for (int i = 0; i < state.length; i++) {
      state[i] = own.apply(i).stream().map(Posting::row).toList();
    }
    return searcher
        .shards()
        .merged(
            "postings",
            state,
            4,
            states -> postingColumns(state.length, index -> joined(states, index)));
  }

  private static List<Posting> joined(List<Node> states, int term) {
    List<Posting> postings = new ArrayList<>();
    states.forEach(state -> state.nodes(term).forEach(row -> postings.add(Posting.of(row))));
    return postings;
  }

  private static Object[] postingColumns(int terms, IOFunction<Integer, List<Posting>> ofTerm)
      throws IOException {
    ByteBuffersDataOutput rows = new ByteBuffersDataOutput();
    ByteBuffersDataOutput freqs = new ByteBuffersDataOutput();
    ByteBuffersDataOutput positions = new ByteBuffersDataOutput();
    List<Object> ids = new ArrayList<>();
    for (int term = 0; term < terms; term++) {
      List<Posting> postings = ofTerm.apply(term);
      postings.sort(Comparator.comparing(Posting::id));
      rows.writeLong(postings.size());
      for (Posting posting : postings) {
        ids.add(Stored.id(posting.id));
        freqs.writeLong(posting.freq);
        for (int position : posting.positions) {
          positions.writeLong(position);
        }
      }
    }
    return new Object[] {rows.toArrayCopy(), ids, freqs.toArrayCopy(), positions.toArrayCopy()};
  }

  private static void read(
      LeafReaderContext leaf, String field, BytesRef term, boolean placed, List<Posting> postings)
      throws IOException {
    Terms terms = Terms.getTerms(leaf.reader(), field);
    TermsEnum sought = terms.iterator();
    if (!sought.seekExact(term)) {
      return;
    }
    if (placed && !terms.hasPositions()) {
      throw new Failure(
          Failure.Kind.QUERY, "postings.positions: \"" + field + "\" was indexed without them");
    }
    PostingsEnum docs = sought.postings(null, placed ? PostingsEnum.POSITIONS : PostingsEnum.FREQS);
    BinaryDocValues ids = DocValues.getBinary(leaf.reader(), Reserved.ID_BYTES);
    Bits visible = leaf.reader().getLiveDocs();
    for (int doc = docs.nextDoc(); doc != NO_MORE_DOCS; doc = docs.nextDoc()) {
      if ((visible == null || visible.get(doc)) && ids.advanceExact(doc)) {
        int[] positions = placed ? new int[docs.freq()] : NO_POSITIONS;
        for (int i = 0; i < positions.length; i++) {
          positions[i] = docs.nextPosition();
        }
        postings.add(new Posting(BytesRef.deepCopyOf(ids.binaryValue()), docs.freq(), positions));
      }
    }
  }

  /**
   * {@code ["term_vectors", field, query, the most documents, null or [analyzer, place]]} gives
   * {@code [ids, [terms, frequencies] for each]}. With an analyzer the stored text is analysed
   * again; without one, Lucene's own term vectors are read.
   */
  public static Object[] termVectors(Node plan, Searcher searcher) throws IOException {
    ScoreDoc[] hits = searcher.best(searcher.build(plan.node(2)), plan.integer(3));
    PerDocument<SortedMap<BytesRef, Long>> counts =
        plan.has(4) ? analysed(plan.string(1), plan.node(4)) : recorded(plan.string(1));
    PerDocument<Object[]> packed =
        leaf -> {
          PerDocument.Reader<SortedMap<BytesRef, Long>> reader = counts.open(leaf);
          return doc -> {
            searcher.deadline().check();
            SortedMap<BytesRef, Long> vector = reader.read(doc);
            return new Object[] {vector.keySet(), vector.values()};
          };
        };
    return new Object[] {Stored.ID.readAll(searcher, hits), packed.readAll(searcher, hits)};
  }

  private static PerDocument<SortedMap<BytesRef, Long>> recorded(String field) {
    return leaf -> {
      TermVectors vectors = leaf.reader().termVectors();
      return doc -> {
        SortedMap<BytesRef, Long> counts = new TreeMap<>();
        Terms vector = vectors.get(doc, field);
        TermsEnum terms = vector == null ? TermsEnum.EMPTY : vector.iterator();
        while (terms.next() != null) {
          counts.put(BytesRef.deepCopyOf(terms.term()), terms.totalTermFreq());
        }
        return counts;
      };
    };
  }

  private static PerDocument<SortedMap<BytesRef, Long>> analysed(String field, Node how) {
    Analyzer analyzer = Analyzers.get(how.node(0));
    return leaf -> {
      PerDocument.Reader<List<String>> texts = SourceValues.texts(how.node(1)).open(leaf);
      return doc -> {
        SortedMap<BytesRef, Long> counts = new TreeMap<>();
        for (String text : texts.read(doc)) {
          if (text != null) {
            count(analyzer.tokenStream(field, text), counts);
          }
        }
        return counts;
      };
    };
  }

  private static void count(TokenStream tokens, SortedMap<BytesRef, Long> counts)
      throws IOException {
    try (tokens) {
      TermToBytesRefAttribute term = tokens.getAttribute(TermToBytesRefAttribute.class);
      TermFrequencyAttribute freq = tokens.addAttribute(TermFrequencyAttribute.class);
      tokens.reset();
      while (tokens.incrementToken()) {
        counts.merge(
            BytesRef.deepCopyOf(term.getBytesRef()), (long) freq.getTermFrequency(), Long::sum);
      }
      tokens.end();
    }
  }
}
