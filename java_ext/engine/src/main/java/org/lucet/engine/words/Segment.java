package org.lucet.engine.words;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.internal.hppc.IntHashSet;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.search.similarities.Similarity;
import org.apache.lucene.util.Bits;
import org.apache.lucene.util.FixedBitSet;
import org.lucet.engine.control.Deadline;

/**
 * A query's clauses in one segment. In each pass one clause leads: it lists candidates, and the
 * others are asked about those that can still compete.
 */
final class Segment {
  /** Sums are rounded to floats at the end, so a bound must leave that much room. */
  private static final double ROUNDING_ROOM = 1 - 0x1p-20;

  private static final int MAX_UNDIGESTED = 1 << 15;
  private static final int BATCHES_PER_CHECK = 16;

  final LeafReaderContext context;
  private final boolean needsOptional;
  private final Bits live;
  private final Deadline deadline;

  /** Required clauses, then prohibited, then optional ones; of each kind the cheapest first. */
  private final List<Clause> clauses = new ArrayList<>();

  private int required;
  private int optional;
  private Candidates batch;
  private int batches;

  Segment(LeafReaderContext context, boolean needsOptional, Deadline deadline) {
    this.context = context;
    this.needsOptional = needsOptional;
    this.deadline = deadline;
    live = context.reader().getLiveDocs();
  }

  void add(Clause clause) {
    int at = clauses.size();
    while (at > 0 && rank(clauses.get(at - 1)) > rank(clause)) {
      at--;
    }
    clauses.add(at, clause);
    required += clause.isRequired() ? 1 : 0;
    optional += clause.occur == Occur.SHOULD ? 1 : 0;
  }

  private static long rank(Clause clause) {
    long kind = clause.isRequired() ? 0 : clause.occur == Occur.MUST_NOT ? 1 : 2;
    return kind << 48 | clause.cost();
  }

  /** The clauses of which every match has one. */
  private List<Clause> leads() {
    return needsOptional
        ? clauses.subList(clauses.size() - optional, clauses.size())
        : clauses.subList(0, 1);
  }

  /** Gives the frequent terms their digests, where those have paid off. */
  void digest(LeafReader source, Similarity similarity) throws IOException {
    for (Clause clause : clauses) {
      for (Cursor cursor : clause.cursors) {
        if (cursor.docFreq >= Digest.MIN_DOC_FREQ) {
          cursor.digest = cursor.dictionary.digest(cursor.term, source, similarity, false);
        }
      }
    }
  }

  /**
   * Whether Lucene would read far less: it can skip through a long term that has no digest, and let
   * a rare required clause lead where here only optional ones can.
   */
  boolean wouldLeadBadly() {
    long listed = 0;
    for (Clause lead : leads()) {
      listed += lead.docFreq();
      if (lead.docFreq() > MAX_UNDIGESTED && lead.cursors[0].digest == null) {
        return true;
      }
    }
    return needsOptional
        && required > 0
        && !clauses.getFirst().isDense()
        && listed > Math.max(Digest.MIN_DOC_FREQ, clauses.getFirst().docFreq());
  }

  /** Offers every match that could be among the best. Keys are the bits of scores. */
  void offerBest(Contenders best) throws IOException {
    for (Clause clause : clauses) {
      if (tiersPay(clause)) {
        clause.useTiers();
      }
    }
    // A document that comes up again has had its true score, and may now get only a part of it.
    IntHashSet offered = null;
    for (Clause lead; (lead = nextLead(least(best))) != null; ) {
      Digest.Tier tier = lead.nextTier();
      if (offered == null && (tier != null || !lead.isRequired())) {
        offered = new IntHashSet(32);
      }
      double others = sumOfBounds() - lead.bound();
      for (begin(lead); next(lead, tier, least(best), others); ) {
        offer(best, offered);
      }
      lead.listed(tier);
    }
  }

  private void offer(Contenders best, IntHashSet offered) {
    for (int i = 0; i < batch.size; i++) {
      long key = Float.floatToRawIntBits(batch.score(i));
      if (key >= best.floor() && (offered == null || offered.add(batch.docs[i]))) {
        best.offer(context.docBase + batch.docs[i], key);
      }
    }
  }

  private static double least(Contenders best) {
    return best.floor() < 0 ? 0 : Float.intBitsToFloat((int) best.floor()) * ROUNDING_ROOM;
  }

  /** Null once no document that has yet to be listed can match and reach {@code least}. */
  private Clause nextLead(double least) {
    double sum = sumOfBounds();
    Clause chosen = needsOptional ? null : clauses.getFirst();
    if (sum < least || (chosen != null && chosen.isExhausted())) {
      return null;
    }
    for (int i = clauses.size() - optional; i < clauses.size(); i++) {
      Clause other = clauses.get(i);
      if (!other.isExhausted() && (chosen == null || other.gain(sum) > chosen.gain(sum))) {
        chosen = other;
      }
    }
    return chosen;
  }

  private double sumOfBounds() {
    double sum = 0;
    for (Clause clause : clauses) {
      sum += clause.bound();
    }
    return sum;
  }

  /** Few of a tier have another rare term too, and each pass would read that term again. */
  private boolean tiersPay(Clause lead) {
    for (Clause clause : clauses) {
      boolean readsPostings = clause == lead ? lead.isPhrase() : clause.isRequired();
      if (readsPostings && !clause.isDense()) {
        return false;
      }
    }
    return true;
  }

  Found find() throws IOException {
    List<Clause> leads = leads();
    boolean onlyUnion = clauses.size() == leads.size();
    if (!needsOptional && allAreDenseTerms()) {
      return intersectBits();
    }
    long most = 0;
    for (Clause lead : leads) {
      most += lead.docFreq();
    }
    Found found = new Found(most, context.reader().maxDoc());
    for (Clause lead : leads) {
      begin(lead);
      if (onlyUnion && !lead.isPhrase() && found.bits() != null) {
        deadline.check();
        lead.cursors[0].addTo(found.bits());
        continue;
      }
      while (next(lead, null, 0, 0)) {
        found.add(batch);
      }
      found.endRun();
    }
    found.keepOnly(live);
    return found;
  }

  private boolean allAreDenseTerms() {
    for (Clause clause : clauses) {
      if (clause.isPhrase() || !clause.isDense()) {
        return false;
      }
    }
    return true;
  }

  private Found intersectBits() {
    FixedBitSet bits = clauses.getFirst().cursors[0].digest.bits.clone();
    for (Clause clause : clauses.subList(1, clauses.size())) {
      if (clause.isRequired()) {
        bits.and(clause.cursors[0].digest.bits);
      } else {
        bits.andNot(clause.cursors[0].digest.bits);
      }
    }
    Found found = new Found(bits);
    found.keepOnly(live);
    return found;
  }

  private void begin(Clause lead) {
    batch = lead.cursors[0].batch();
    for (Clause clause : clauses) {
      clause.rewind();
    }
  }

  /**
   * Leaves in the batch the next matches that may reach {@code least}, if the clauses besides the
   * lead can add up to {@code others}. False at the end of the pass.
   */
  private boolean next(Clause lead, Digest.Tier tier, double least, double others)
      throws IOException {
    if (!lead.cursors[0].list(tier)) {
      return false;
    }
    if (++batches % BATCHES_PER_CHECK == 0) {
      deadline.check();
    }
    screen(lead);
    // The lead's own score is worth working out early only if that can rule candidates out.
    int turn = least > others ? 0 : required;
    double needed = least - others - lead.bound();
    for (int i = 0; i <= clauses.size() && batch.size > 0; i++) {
      Clause clause = i == turn ? lead : clauses.get(i < turn ? i : i - 1);
      if (i == turn || (clause != lead && (clause.occur != Occur.SHOULD || clause.bound() > 0))) {
        needed += clause.bound();
        apply(clause, i == turn, needed);
      }
    }
    return true;
  }

  private void screen(Clause lead) {
    for (Clause clause : clauses) {
      if (clause == lead || clause.isRequired()) {
        clause.screen(batch, clause == lead);
      }
    }
    if (live != null) {
      batch.screen(live);
    }
    batch.clearSums();
  }

  private void apply(Clause clause, boolean leads, double needed) throws IOException {
    clause.apply(batch, leads, needed);
    if (clause.occur == Occur.SHOULD && !leads) {
      batch.keepFrom(needed);
    } else if (!leads || clause.isPhrase() || needed > 0) {
      batch.keep(clause.occur != Occur.MUST_NOT, needed);
    }
  }
}
