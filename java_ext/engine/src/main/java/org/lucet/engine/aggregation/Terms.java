package org.lucet.engine.aggregation;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.lucene.internal.hppc.IntArrayList;
import org.lucet.engine.wire.Node;

/** A bucket for each value of a field, or for each combination of several fields' values. */
final class Terms {
  /** The first {@code size} buckets by {@code order}, of those with counts within bounds. */
  private record Choice(Node plan, Node order, int size, long least, long greatest) {
    void make(Buckets own, Object[] answer, Aggregations request) throws IOException {
      if (least <= 1 && greatest == Long.MAX_VALUE) {
        SharedBuckets.leading(
            own, plan, order, size, request, all -> all.answer(answer, plan, order, size, request));
      } else {
        // Even the sum of the counts that are left out depends on each bucket's full count.
        SharedBuckets.all(
            own,
            plan,
            Labels::compare,
            request,
            all -> all.counting(least, greatest).answer(answer, plan, order, size, request));
      }
    }
  }

  private Terms() {}

  /**
   * Takes {@code ["terms", source, size, least count, greatest count or null, order, include,
   * exclude, universe, children]}. The universe, unless null, is {@code [nested path or null]}: the
   * level whose values get a bucket even if it is empty.
   */
  static Object[] single(Node plan, Documents documents, Aggregations request) throws IOException {
    int size = plan.integer(2);
    Node universe = plan.node(8);
    Groups groups;
    if (universe == null) {
      groups = Groups.of(Vocabulary.of(plan.node(1), documents), documents, request);
    } else {
      Documents all = request.everything();
      all = universe.has(0) ? Blocks.down(all, null, universe.string(0)) : all;
      groups = new Groups(Vocabulary.of(plan.node(1), all), documents, false, request);
    }
    boolean[] admitted =
        TermFilter.admitted(groups.vocabulary, plan.node(6), plan.node(7), request.searcher);
    Buckets buckets =
        new Buckets(
            groups, rank -> groups.vocabulary.label((int) rank), documents.owners, groups.size());
    Object[] answer = Buckets.newAnswer();
    long greatest = plan.has(4) ? plan.longValue(4) : Long.MAX_VALUE;
    Choice choice = new Choice(plan, plan.node(5), size, plan.longValue(3), greatest);
    if (universe == null) {
      for (int owner = 0, group = 0; owner < documents.owners; owner++) {
        for (int end = groups.start(owner + 1); group < end; group++) {
          if (admitted[groups.rank(group)]) {
            buckets.add(group, groups.rank(group));
          }
        }
        buckets.endOwner();
      }
      choice.make(buckets, answer, request);
      return answer;
    }
    long[] filled = new long[documents.owners];
    Arrays.setAll(filled, owner -> groups.start(owner + 1) - groups.start(owner));
    request.exchange.total(
        new Exchange.Counts(filled),
        () -> {
          addWithEmpty(buckets, admitted, filled, size, request);
          choice.make(buckets, answer, request);
        });
    return answer;
  }

  /**
   * Empty buckets differ only in their keys, so in any order the chosen ones are among the first
   * {@code size} of them or the last. Each owner has at most {@code filled} others.
   */
  private static void addWithEmpty(
      Buckets buckets, boolean[] admitted, long[] filled, int size, Aggregations request) {
    Groups groups = buckets.groups;
    int owners = filled.length;
    IntArrayList ranks = new IntArrayList();
    for (int rank = 0; rank < admitted.length; rank++) {
      if (admitted[rank]) {
        ranks.add(rank);
      }
    }
    request.buckets.require((long) owners * Math.min(size, ranks.size()));
    for (int owner = 0, group = 0; owner < owners; owner++) {
      int end = groups.start(owner + 1);
      long reach = size + filled[owner];
      for (int i = 0; i < ranks.size(); i++) {
        if (i == reach) {
          i = (int) Math.max(i, ranks.size() - reach);
        }
        int rank = ranks.get(i);
        for (; group < end && groups.rank(group) < rank; group++) {
          if (admitted[groups.rank(group)]) {
            buckets.add(group, groups.rank(group));
          }
        }
        buckets.add(group < end && groups.rank(group) == rank ? group++ : Groups.EMPTY, rank);
      }
      group = end;
      buckets.endOwner();
    }
  }

  /** Takes {@code ["multi_terms", sources, size, least count, order, children]}. */
  static Object[] combined(Node plan, Documents documents, Aggregations request)
      throws IOException {
    List<Groups> levels = new ArrayList<>();
    Documents members = documents;
    for (Node source : plan.nodes(1)) {
      if (!levels.isEmpty()) {
        int[] all = new int[levels.getLast().size()];
        Arrays.setAll(all, group -> group);
        members = levels.getLast().members(all);
      }
      levels.add(Groups.of(Vocabulary.of(source, members), members, request));
    }
    Groups last = levels.getLast();
    Buckets buckets =
        new Buckets(last, group -> labels(levels, (int) group), documents.owners, last.size());
    for (int owner = 0, group = 0; owner < documents.owners; owner++) {
      int end = owner + 1;
      for (Groups level : levels) {
        end = level.start(end);
      }
      for (; group < end; group++) {
        buckets.add(group, group);
      }
      buckets.endOwner();
    }
    Object[] answer = Buckets.newAnswer();
    new Choice(plan, plan.node(4), plan.integer(2), plan.longValue(3), Long.MAX_VALUE)
        .make(buckets, answer, request);
    return answer;
  }

  private static Object[] labels(List<Groups> levels, int group) throws IOException {
    Object[] labels = new Object[levels.size()];
    for (int i = labels.length - 1; i >= 0; i--) {
      labels[i] = levels.get(i).label(group);
      group = levels.get(i).owner(group);
    }
    return labels;
  }
}
