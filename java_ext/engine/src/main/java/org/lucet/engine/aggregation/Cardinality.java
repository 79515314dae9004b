package org.lucet.engine.aggregation;

import com.dynatrace.hash4j.distinctcount.UltraLogLog;
import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.lucene.internal.hppc.LongArrayList;
import org.apache.lucene.internal.hppc.LongHashSet;
import org.apache.lucene.util.BytesRef;
import org.lucet.engine.wire.Node;

/** Counts distinct values: in a set up to a threshold, and past it in a sketch. */
final class Cardinality implements Exchange.Partial {
  /** 2^15 registers of a byte, for a standard error of 0.4%. */
  private static final int PRECISION = 15;

  private static final Hasher64 HASH = Hashing.komihash5_0();

  private final int threshold;
  private final LongHashSet[] sets;
  private final UltraLogLog[] sketches;

  /** Null when the values are numbers. Otherwise they are its ranks, then other shards' terms. */
  private Vocabulary terms;

  /** The hash of each of those values, unless no sketch can be needed. */
  private LongArrayList termHashes;

  /** The value of each term that has crossed between shards. */
  private final Map<BytesRef, Long> crossed = new HashMap<>();

  private Cardinality(int owners, int threshold) {
    this.threshold = threshold;
    sets = new LongHashSet[owners];
    sketches = new UltraLogLog[owners];
  }

  /** Takes {@code ["cardinality", source, threshold]}. */
  static Object[] answer(Node plan, Documents documents, Exchange exchange) throws IOException {
    Cardinality distinct = new Cardinality(documents.owners, plan.integer(2));
    if (Column.holdsTerms(plan.node(1))) {
      distinct.addTerms(plan.node(1), documents, !exchange.shards.several());
    } else {
      Column.stored(plan.node(1), false).read(documents, distinct::add);
    }
    double[] counts = new double[documents.owners];
    exchange.totalLast(distinct, () -> Arrays.setAll(counts, distinct::count));
    return new Object[] {counts};
  }

  private void addTerms(Node source, Documents documents, boolean alone) throws IOException {
    terms = Vocabulary.of(source, documents);
    if (terms.size() > threshold || !alone) {
      termHashes = new LongArrayList(terms.size());
      for (int rank = 0; rank < terms.size(); rank++) {
        addTerm((BytesRef) terms.label(rank));
      }
    }
    if (documents.owners == 1) {
      for (int rank = 0; rank < terms.size(); rank++) {
        add(0, rank);
      }
      return;
    }
    terms.read(documents, this::add);
  }

  private void add(Batch batch, Values values) {
    for (int i = 0; i < values.size; i++) {
      add(batch.owners[values.rows[i]], values.longs[i]);
    }
  }

  private void add(int owner, long value) {
    if (sketches[owner] != null) {
      sketches[owner].add(hash(value));
      return;
    }
    if (sets[owner] == null) {
      sets[owner] = new LongHashSet();
    }
    if (sets[owner].add(value) && sets[owner].size() > threshold) {
      sketch(owner);
    }
  }

  private UltraLogLog sketch(int owner) {
    if (sketches[owner] == null) {
      sketches[owner] = UltraLogLog.create(PRECISION);
      for (long value : values(owner)) {
        sketches[owner].add(hash(value));
      }
      sets[owner] = null;
    }
    return sketches[owner];
  }

  private long[] values(int owner) {
    return sets[owner] == null ? new long[0] : sets[owner].toArray();
  }

  /** For each owner, the bytes of its sketch, or its numbers or terms. */
  @Override
  public Object[] state() throws IOException {
    Object[] state = new Object[sets.length];
    for (int owner = 0; owner < state.length; owner++) {
      if (sketches[owner] != null) {
        state[owner] = sketches[owner].getState();
      } else {
        state[owner] = terms == null ? values(owner) : termsOf(owner);
      }
    }
    return state;
  }

  private List<BytesRef> termsOf(int owner) throws IOException {
    List<BytesRef> found = new ArrayList<>();
    for (long rank : values(owner)) {
      found.add((BytesRef) terms.label((int) rank));
      crossed.put(found.getLast(), rank);
    }
    return found;
  }

  @Override
  public void add(Node state) {
    for (int owner = 0; owner < sets.length; owner++) {
      if (state.get(owner) instanceof Node other) {
        for (int i = 0; i < other.size(); i++) {
          add(
              owner,
              terms == null
                  ? other.longValue(i)
                  : crossed.computeIfAbsent(other.term(i), this::addTerm));
        }
      } else {
        sketch(owner).add(UltraLogLog.wrap(state.bytes(owner)));
      }
    }
  }

  private long addTerm(BytesRef term) {
    termHashes.add(HASH.hashBytesToLong(term.bytes, term.offset, term.length));
    return termHashes.size() - 1;
  }

  private long hash(long value) {
    return termHashes == null ? HASH.hashLongToLong(value) : termHashes.get((int) value);
  }

  private double count(int owner) {
    if (sketches[owner] != null) {
      return Math.max(threshold + 1, Math.rint(sketches[owner].getDistinctCountEstimate()));
    }
    return sets[owner] == null ? 0 : sets[owner].size();
  }
}
