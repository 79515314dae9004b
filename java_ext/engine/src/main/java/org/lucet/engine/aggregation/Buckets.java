package org.lucet.engine.aggregation;

import java.io.IOException;
import java.util.Arrays;
import java.util.function.IntBinaryOperator;
import org.apache.lucene.util.ArrayUtil;
import org.lucet.engine.wire.Node;

/** Each owner's buckets. They are added owner by owner, in order of key. */
final class Buckets {
  private static final Object[] NO_CHILDREN = {};

  final Groups groups;

  /** For each owner, the sum of the counts of buckets that are not here. */
  final long[] omitted;

  private final Labels labels;
  private final int[] ends;
  private int[] members;
  private long[] keys;
  private long[] counts;
  private int size;
  private int ended;

  Buckets(Groups groups, Labels labels, int owners, int expected) {
    this.groups = groups;
    this.labels = labels;
    omitted = new long[owners];
    ends = new int[owners];
    members = new int[expected];
    keys = new long[expected];
    counts = new long[expected];
  }

  /** {@code group} holds the bucket's documents here, and {@code count} may include others. */
  void add(int group, long key, long count) {
    if (size == members.length) {
      members = ArrayUtil.grow(members);
      keys = ArrayUtil.growExact(keys, members.length);
      counts = ArrayUtil.growExact(counts, members.length);
    }
    members[size] = group;
    keys[size] = key;
    counts[size++] = count;
  }

  void add(int group, long key) {
    add(group, key, group == Groups.EMPTY ? 0 : groups.count(group));
  }

  void endOwner() {
    ends[ended++] = size;
  }

  int owners() {
    return ends.length;
  }

  int size() {
    return size;
  }

  /** The first bucket of {@code owner}, which is where the one before it ends. */
  int start(int owner) {
    return owner == 0 ? 0 : ends[owner - 1];
  }

  int group(int bucket) {
    return members[bucket];
  }

  long count(int bucket) {
    return counts[bucket];
  }

  Object label(int bucket) throws IOException {
    return labels.of(keys[bucket]);
  }

  /** The documents of every bucket. */
  Documents members() {
    return groups.members(Arrays.copyOf(members, size));
  }

  /** Drops the buckets whose counts lie outside these bounds. */
  Buckets counting(long least, long greatest) {
    size = 0;
    for (int owner = 0, bucket = 0; owner < ends.length; owner++) {
      for (; bucket < ends[owner]; bucket++) {
        if (counts[bucket] >= least && counts[bucket] <= greatest) {
          add(members[bucket], keys[bucket], counts[bucket]);
        }
      }
      ends[owner] = size;
    }
    return this;
  }

  /** Room for what {@link #answer} gives. */
  static Object[] newAnswer() {
    return new Object[5];
  }

  /**
   * Keeps each owner's first {@code most} by {@code order}, which may be null, with ties in order
   * of key. Fills {@code answer} with {@code [each owner's number of buckets, labels, counts,
   * children, the sum of the counts that each owner left out]}.
   */
  void answer(Object[] answer, Node plan, Node order, int most, Aggregations request)
      throws IOException {
    int total = 0;
    for (int owner = 0; owner < ends.length; owner++) {
      total += Math.min(most, ends[owner] - start(owner));
    }
    request.buckets.spend(total);
    int kept = total;
    Order.resolve(
        order, this, request, comparator -> fill(answer, plan, most, kept, comparator, request));
  }

  private void fill(
      Object[] answer,
      Node plan,
      int most,
      int total,
      IntBinaryOperator comparator,
      Aggregations request)
      throws IOException {
    long[] sizes = new long[owners()];
    int[] chosen = new int[total];
    Object[] chosenLabels = new Object[total];
    long[] chosenCounts = new long[total];
    for (int owner = 0, next = 0; owner < sizes.length; owner++) {
      if (owner > 0) {
        request.searcher.deadline().check();
      }
      long left = 0;
      for (int bucket = start(owner); bucket < ends[owner]; bucket++) {
        left += counts[bucket];
      }
      for (int bucket : first(owner, most, comparator)) {
        chosen[next] = members[bucket];
        chosenLabels[next] = label(bucket);
        chosenCounts[next] = counts[bucket];
        left -= chosenCounts[next++];
        sizes[owner]++;
      }
      omitted[owner] += left;
    }
    Node children = Aggregations.childrenOf(plan);
    answer[0] = sizes;
    answer[1] = chosenLabels;
    answer[2] = chosenCounts;
    answer[3] = children.size() == 0 ? NO_CHILDREN : request.each(children, groups.members(chosen));
    answer[4] = omitted;
  }

  /** The first {@code most} of an owner's buckets, in order; without a comparator, by key. */
  int[] first(int owner, int most, IntBinaryOperator comparator) {
    int from = start(owner);
    int[] heap = new int[Math.min(most, ends[owner] - from)];
    for (int i = 0; i < heap.length; i++) {
      heap[i] = from + i;
    }
    if (comparator == null || heap.length == 0) {
      return heap;
    }
    for (int i = heap.length / 2 - 1; i >= 0; i--) {
      sink(heap[i], i, heap, heap.length, comparator);
    }
    for (int bucket = from + heap.length; bucket < ends[owner]; bucket++) {
      if (comparator.applyAsInt(bucket, heap[0]) < 0) {
        sink(bucket, 0, heap, heap.length, comparator);
      }
    }
    for (int last = heap.length - 1; last > 0; last--) {
      int worst = heap[0];
      sink(heap[last], 0, heap, last, comparator);
      heap[last] = worst;
    }
    return heap;
  }

  /** Puts a bucket at or below {@code place}, in a heap that has the worst on top. */
  private static void sink(
      int bucket, int place, int[] heap, int size, IntBinaryOperator comparator) {
    for (int child; (child = 2 * place + 1) < size; place = child) {
      if (child + 1 < size && comparator.applyAsInt(heap[child + 1], heap[child]) > 0) {
        child++;
      }
      if (comparator.applyAsInt(heap[child], bucket) < 0) {
        break;
      }
      heap[place] = heap[child];
    }
    heap[place] = bucket;
  }
}
