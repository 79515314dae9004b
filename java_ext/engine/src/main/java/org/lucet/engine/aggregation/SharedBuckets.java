package org.lucet.engine.aggregation;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntBinaryOperator;
import org.apache.lucene.util.IOConsumer;
import org.lucet.engine.shard.Shards;
import org.lucet.engine.wire.Node;

/**
 * Turns one shard's buckets into those of all shards, with their full counts. Where only the first
 * few are wanted, it leaves out those that provably are not among them.
 */
final class SharedBuckets {
  /** So many buckets cross in about the time of a round trip. */
  private static final int FEW = 4096;

  // The parts of a state.
  private static final int ENDS = 0;
  private static final int LABELS = 1;
  private static final int COUNTS = 2;
  private static final int OMITTED = 3;
  private static final int IS_WHOLE = 4;

  private final Buckets own;
  private final boolean hasChildren;
  private final Comparator<Object> keyOrder;
  private final Aggregations request;
  private final IOConsumer<Buckets> next;

  private SharedBuckets(
      Buckets own,
      Node plan,
      Comparator<Object> keyOrder,
      Aggregations request,
      IOConsumer<Buckets> next) {
    this.own = own;
    hasChildren = Aggregations.childrenOf(plan).size() > 0;
    this.keyOrder = keyOrder;
    this.request = request;
    this.next = next;
  }

  /** Gives {@code next} every bucket. */
  static void all(
      Buckets own,
      Node plan,
      Comparator<Object> keyOrder,
      Aggregations request,
      IOConsumer<Buckets> next)
      throws IOException {
    if (!request.exchange.shards.several()) {
      next.accept(own);
    } else {
      new SharedBuckets(own, plan, keyOrder, request, next).offer(everyOne(own), next);
    }
  }

  /** Gives {@code next} at least each owner's first {@code most} buckets by {@code order}. */
  static void leading(
      Buckets own, Node plan, Node order, int most, Aggregations request, IOConsumer<Buckets> next)
      throws IOException {
    boolean byKey = order.size() > 0 && order.node(0).kind().equals("key");
    boolean commonest =
        order.size() > 0 && order.node(0).kind().equals("count") && order.node(0).bool(1);
    if (!request.exchange.shards.several() || !(byKey || commonest)) {
      all(own, plan, Labels::compare, request, next);
      return;
    }
    SharedBuckets shared = new SharedBuckets(own, plan, Labels::compare, request, next);
    shared.offer(
        own.size() <= FEW ? everyOne(own) : shared.first(order, most),
        byKey ? next : partial -> shared.offerContenders(partial, order, most));
  }

  private static BitSet everyOne(Buckets buckets) {
    BitSet all = new BitSet();
    all.set(0, buckets.size());
    return all;
  }

  private BitSet first(Node order, int most) {
    IntBinaryOperator comparator = Order.by(order.node(0), own);
    BitSet first = new BitSet();
    for (int owner = 0; owner < own.owners(); owner++) {
      Arrays.stream(own.first(owner, most, comparator)).forEach(first::set);
    }
    return first;
  }

  /**
   * The counts so far show how many documents a winner has at least, and some shard holds an even
   * share of those or more.
   */
  private void offerContenders(Buckets partial, Node order, int most) throws IOException {
    IntBinaryOperator comparator = Order.by(order.node(0), partial);
    BitSet contenders = new BitSet();
    for (int owner = 0; owner < own.owners(); owner++) {
      int[] first = partial.first(owner, most, comparator);
      long least = first.length < most ? 0 : partial.count(first[most - 1]);
      for (int bucket = own.start(owner); bucket < own.start(owner + 1); bucket++) {
        contenders.set(bucket, own.count(bucket) * request.exchange.shards.count() >= least);
      }
    }
    offer(contenders, this::offerCountsOf);
  }

  private void offerCountsOf(Buckets contenders) throws IOException {
    BitSet shared = new BitSet();
    for (int owner = 0; owner < own.owners(); owner++) {
      int place = own.start(owner);
      int end = own.start(owner + 1);
      for (int bucket = contenders.start(owner); bucket < contenders.start(owner + 1); bucket++) {
        request.searcher.deadline().check();
        Object label = contenders.label(bucket);
        place = Bisection.first(place, end, i -> keyOrder.compare(own.label(i), label) >= 0);
        if (place < end && keyOrder.compare(own.label(place), label) == 0) {
          shared.set(place++);
        }
      }
    }
    offer(shared, next);
  }

  /** Merges what the shards offer. It goes to {@code ifPartial} if any held a bucket back. */
  private void offer(BitSet offered, IOConsumer<Buckets> ifPartial) throws IOException {
    int[] places = offered.stream().toArray();
    long[] ends = new long[own.owners()];
    Object[] labels = new Object[places.length];
    long[] counts = new long[places.length];
    long[] omitted = new long[own.owners()];
    for (int owner = 0, sent = 0; owner < ends.length; owner++) {
      for (int bucket = own.start(owner); bucket < own.start(owner + 1); bucket++) {
        if (offered.get(bucket)) {
          request.searcher.deadline().check();
          labels[sent] = own.label(bucket);
          counts[sent++] = own.count(bucket);
        } else {
          omitted[owner] += own.count(bucket);
        }
      }
      ends[owner] = sent;
    }
    Object[] state = {ends, labels, counts, omitted, places.length == own.size()};
    Shards.Receiver receiver =
        states -> {
          boolean whole = states.stream().allMatch(each -> each.bool(IS_WHOLE));
          (whole ? next : ifPartial).accept(merge(states, places));
        };
    if (ifPartial == next && !hasChildren) {
      request.exchange.gatherLast(state, receiver);
    } else {
      request.exchange.gather(state, receiver);
    }
  }

  private Buckets merge(List<Node> states, int[] places) throws IOException {
    int most = states.stream().mapToInt(state -> state.node(LABELS).size()).sum();
    Object[] labels = new Object[most];
    long[] counts = new long[most];
    int[] groups = new int[most];
    Arrays.fill(groups, Groups.EMPTY);
    Buckets merged = new Buckets(own.groups, rank -> labels[(int) rank], own.owners(), most);
    for (int owner = 0; owner < own.owners(); owner++) {
      List<Run<Object>> runs = new ArrayList<>();
      for (Node state : states) {
        boolean isOwn = runs.size() == request.exchange.shards.self();
        Node ends = state.node(ENDS);
        merged.omitted[owner] += state.node(OMITTED).longValue(owner);
        runs.add(
            new Run<>(owner == 0 ? 0 : ends.integer(owner - 1), ends.integer(owner)) {
              @Override
              Object key(int place) {
                return Labels.read(state.node(LABELS), place);
              }

              @Override
              void assign(int place, int rank) {
                labels[rank] = labels[rank] != null ? labels[rank] : key(place);
                counts[rank] += state.node(COUNTS).longValue(place);
                groups[rank] = isOwn ? own.group(places[place]) : groups[rank];
              }
            });
      }
      int end = Run.merge(runs, keyOrder, merged.size(), request.searcher.deadline());
      for (int rank = merged.size(); rank < end; rank++) {
        merged.add(groups[rank], rank, counts[rank]);
      }
      merged.endOwner();
    }
    return merged;
  }
}
