package org.lucet.engine.aggregation;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.lucet.engine.wire.Node;

/**
 * One page of the combinations of several sources' keys, in order. Each source splits the prefixes
 * that the ones before it left, and only a page's worth goes on, so no cross product is ever built.
 */
final class Composite {
  /** The first keys of a combination. It is tied if they equal those that the page comes after. */
  private record Prefix(List<Object> labels, int group, boolean tied) {}

  private Composite() {}

  /**
   * Takes {@code ["composite", sources, size, the key to come after or null, required, children]},
   * for one owner, and returns what {@link Buckets} does. A source is {@code [source, rounding or
   * null, descending, whether documents without a value come last, or null if they are left out]}.
   * {@code required} is a query that leaves those out.
   */
  static Object[] answer(Node plan, Documents documents, Aggregations request) throws IOException {
    List<Node> sources = plan.nodes(1);
    Node after = plan.node(3);
    Documents members =
        plan.has(4) ? FixedBuckets.matching(List.of(plan.node(4)), documents, request) : documents;
    List<Prefix> page = List.of(new Prefix(List.of(), 0, after != null));
    Groups groups = null;
    for (int level = 0; level < sources.size(); level++) {
      Node source = sources.get(level);
      Rounding rounding = Rounding.of(source.node(1), source.node(0));
      Vocabulary vocabulary =
          rounding == null
              ? Vocabulary.of(source.node(0), members)
              : NumberVocabulary.rounded(source.node(0), source.node(1), rounding, members);
      groups =
          source.has(3)
              ? new Groups(vocabulary, members, true, request)
              : Groups.of(vocabulary, members, request);
      Object bound = after == null ? null : Labels.read(after, level);
      page = split(page, groups, source, bound, plan.integer(2), level == sources.size() - 1);
      members = groups.members(page.stream().mapToInt(Prefix::group).toArray());
    }
    Object[] keys = page.stream().map(prefix -> prefix.labels().toArray()).toArray();
    Buckets own = new Buckets(groups, place -> keys[(int) place], 1, keys.length);
    for (int place = 0; place < keys.length; place++) {
      own.add(page.get(place).group(), place);
    }
    own.endOwner();
    // A key of the page of all shards is on the page of each shard that has it.
    Object[] answer = Buckets.newAnswer();
    SharedBuckets.all(
        own,
        plan,
        (a, b) -> compare((Object[]) a, (Object[]) b, sources),
        request,
        all -> all.answer(answer, plan, null, plan.integer(2), request));
    return answer;
  }

  private static List<Prefix> split(
      List<Prefix> prefixes, Groups groups, Node source, Object bound, int size, boolean last)
      throws IOException {
    // Every prefix but the tied one is sure to yield a bucket.
    int wanted = last ? size : size + 1;
    List<Prefix> page = new ArrayList<>();
    for (int owner = 0; owner < prefixes.size() && page.size() < wanted; owner++) {
      Prefix prefix = prefixes.get(owner);
      int[] ordered = inOrder(groups, owner, source);
      int place = prefix.tied() ? firstFrom(bound, !last, ordered, groups, source) : 0;
      for (; place < ordered.length && page.size() < wanted; place++) {
        List<Object> labels = new ArrayList<>(prefix.labels());
        labels.add(groups.label(ordered[place]));
        boolean tied = prefix.tied() && compare(labels.getLast(), bound, source) == 0;
        page.add(new Prefix(labels, ordered[place], tied));
      }
    }
    return page;
  }

  private static int[] inOrder(Groups groups, int owner, Node source) {
    int from = groups.start(owner);
    int to = groups.start(owner + 1);
    boolean hasAbsent = to > from && groups.rank(to - 1) == groups.vocabulary.size();
    int present = to - from - (hasAbsent ? 1 : 0);
    int first = hasAbsent && !source.bool(3) ? 1 : 0;
    int[] ordered = new int[to - from];
    Arrays.fill(ordered, to - 1);
    boolean descending = source.bool(2);
    for (int i = 0; i < present; i++) {
      ordered[first + i] = from + (descending ? present - 1 - i : i);
    }
    return ordered;
  }

  private static int firstFrom(
      Object bound, boolean inclusive, int[] ordered, Groups groups, Node source)
      throws IOException {
    return Bisection.first(
        0,
        ordered.length,
        place -> compare(groups.label(ordered[place]), bound, source) >= (inclusive ? 0 : 1));
  }

  private static int compare(Object[] a, Object[] b, List<Node> sources) {
    int side = 0;
    for (int i = 0; i < a.length && side == 0; i++) {
      side = compare(a[i], b[i], sources.get(i));
    }
    return side;
  }

  private static int compare(Object a, Object b, Node source) {
    if (a == null || b == null) {
      return Boolean.compare(a == null, b == null) * (source.bool(3) ? 1 : -1);
    }
    return source.bool(2) ? Labels.compare(b, a) : Labels.compare(a, b);
  }
}
