package org.lucet.engine.search;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreDoc;
import org.lucet.engine.query.Searcher;
import org.lucet.engine.shard.Cuts;
import org.lucet.engine.shard.Shards;
import org.lucet.engine.wire.Node;

/**
 * One page of a query's hits over several shards. Each shard lists its own first hits. If fetching
 * them all is cheap, the read's last round picks the page; otherwise a round of its own does, and
 * each shard fetches only its part.
 */
final class MergedListing {
  /** Fetching about this many documents in vain costs as much as a round. */
  private static final int SPARE_DOCUMENTS = 200;

  private static final Set<String> STORED = Set.of("source", "floats", "bytes", "matrix", "doc");

  /** A hit, as its place in a shard's {@code [ids, scores, sort values, group keys]}. */
  private record Row(int shard, int index, Node listed, float score) {
    Node sortValues() {
      return listed.has(2) ? listed.node(2).node(index) : null;
    }

    /** A null, a long or bytes. */
    Object group() {
      return ValueOrder.stored(listed.node(3), index);
    }
  }

  private final Node plan;
  private final Query query;
  private final Searcher searcher;
  private final Shards shards;
  private final Ranking ranking;
  private final Object[] answer = new Object[Listing.TOTAL + 1];

  /** This shard's candidates, and then its part of the page. */
  private ScoreDoc[] own;

  /** Null until it has been picked. */
  private List<Row> page;

  private MergedListing(Node plan, Query query, Searcher searcher) {
    this.plan = plan;
    this.query = query;
    this.searcher = searcher;
    shards = searcher.shards();
    ranking = new Ranking(plan.node(2), query, searcher);
  }

  /** The listings are complete only on the first shard, once the read has ended. */
  static List<Object[]> run(Node plan, List<Query> queries, Searcher searcher) throws IOException {
    List<MergedListing> listings = new ArrayList<>();
    for (Query query : queries) {
      searcher.deadline().check();
      listings.add(new MergedListing(plan, query, searcher));
      listings.getLast().rank();
    }
    searcher.shards().exchange();
    List<Node> columns = plan.nodes(3);
    Object[][][] groups = new Object[listings.size()][columns.size()][];
    for (int column = 0; column < columns.size(); column++) {
      if (columns.get(column).kind().equals("group")) {
        listGroups(columns.get(column), listings, searcher, groups, column);
      }
    }
    for (int i = 0; i < listings.size(); i++) {
      listings.get(i).fetch(groups[i]);
    }
    return listings.stream().map(listing -> listing.answer).toList();
  }

  /** A group's members are on any shard, so all shards list every group of the pages. */
  private static void listGroups(
      Node plan, List<MergedListing> listings, Searcher searcher, Object[][][] into, int column)
      throws IOException {
    List<Query> groups = new ArrayList<>();
    for (MergedListing listing : listings) {
      for (Row row : listing.page) {
        groups.add(Collapsing.within(listing.query, plan.node(1), row.group()));
      }
    }
    List<Object[]> members = run(plan.node(2), groups, searcher);
    for (int i = 0; i < groups.size(); i++) {
      Listing.putTotal(members.get(i), searcher.count(groups.get(i)), searcher);
    }
    for (int i = 0, from = 0; i < listings.size(); i++) {
      int to = from + listings.get(i).page.size();
      into[i][column] = members.subList(from, to).toArray();
      from = to;
    }
  }

  private int end() {
    return plan.integer(1) == 0 ? 0 : Math.addExact(plan.integer(0), plan.integer(1));
  }

  private void rank() throws IOException {
    if (end() > 0 && ranking.rescores()) {
      own = ranking.page(plan.integer(0), plan.integer(1));
      adoptPage();
      return;
    }
    if (end() > 0 && ranking.scores()) {
      searcher.shareStatistics();
    }
    own = ranking.page(0, end());
    if (end() == 0) {
      page = List.of();
    } else if (!isCheapToFetch()) {
      shards.post("page", listed(), this::narrow);
    }
  }

  /** Rescoring has picked the page already. */
  private void adoptPage() {
    page =
        Arrays.stream(own)
            .map(hit -> new Row(Cuts.shardOf(hit, shards), -1, null, hit.score))
            .toList();
    own = Arrays.stream(own).filter(Cuts::isOwn).toArray(ScoreDoc[]::new);
  }

  private boolean isCheapToFetch() {
    List<Node> columns = plan.nodes(3);
    long spare = (long) end() * shards.count() - plan.integer(1);
    return columns.stream().allMatch(column -> STORED.contains(column.kind()))
        && (spare <= SPARE_DOCUMENTS || columns.stream().allMatch(c -> c.kind().equals("doc")));
  }

  private Object[] listed() throws IOException {
    return new Object[] {
      Listing.ids(own, searcher),
      Listing.scores(own),
      ranking.sortValues(own),
      ranking.groupKeys(own)
    };
  }

  private void narrow(List<Node> listed) {
    page = pick(listed);
    own =
        page.stream()
            .filter(row -> row.shard == shards.self())
            .map(row -> own[row.index])
            .toArray(ScoreDoc[]::new);
  }

  /** The sort is stable, which keeps the order of nested hits that share an id. */
  private List<Row> pick(List<Node> listed) {
    List<Row> rows = new ArrayList<>();
    for (int shard = 0; shard < listed.size(); shard++) {
      float[] scores = listed.get(shard).floats(1);
      for (int i = 0; i < scores.length; i++) {
        rows.add(new Row(shard, i, listed.get(shard), scores[i]));
      }
    }
    Comparator<Row> order =
        ranking.isByKeys()
            ? Comparator.comparing(Row::sortValues, ranking.orderOfSortValues())
            : Collections.reverseOrder(Comparator.comparingDouble(row -> row.score + 0f));
    rows.sort(order.thenComparing(row -> row.listed.node(0).term(row.index)));
    Set<Object> groups = new HashSet<>();
    return rows.stream()
        .filter(row -> !row.listed.has(3) || groups.add(row.group()))
        .skip(plan.integer(0))
        .limit(plan.integer(1))
        .toList();
  }

  /** {@code complete} has the columns that are listings in their turn, and null for the others. */
  private void fetch(Object[][] complete) throws IOException {
    Object[] columns = new Object[complete.length];
    for (int i = 0; i < columns.length; i++) {
      if (complete[i] == null && end() > 0) {
        Node column = plan.node(3).node(i);
        columns[i] = HitColumns.build(column, query, ranking, searcher).readAll(searcher, own);
      }
    }
    shards.atEnd("hits", new Object[] {listed(), columns}, states -> fill(states, complete));
  }

  private void fill(List<Node> states, Object[][] complete) {
    List<Node> listed = states.stream().map(state -> state.node(0)).toList();
    List<Row> picked = page == null ? pick(listed) : page;
    Object[] ids = new Object[picked.size()];
    float[] scores = new float[ids.length];
    Object[] sortValues = ranking.isByKeys() ? new Object[ids.length] : null;
    Object[][] columns = new Object[complete.length][];
    Arrays.setAll(columns, i -> complete[i] == null ? new Object[ids.length] : complete[i]);
    int[] taken = new int[states.size()];
    for (int rank = 0; rank < ids.length; rank++) {
      Row row = picked.get(rank);
      int index = page == null ? row.index : taken[row.shard]++;
      ids[rank] = listed.get(row.shard).node(0).get(index);
      scores[rank] = row.score;
      if (sortValues != null) {
        sortValues[rank] = row.sortValues();
      }
      for (int i = 0; i < columns.length; i++) {
        if (complete[i] == null) {
          columns[i][rank] = states.get(row.shard).node(1).node(i).get(index);
        }
      }
    }
    System.arraycopy(new Object[] {ids, scores, sortValues, columns}, 0, answer, 0, Listing.TOTAL);
  }
}
