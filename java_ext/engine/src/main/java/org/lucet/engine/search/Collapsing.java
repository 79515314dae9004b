package org.lucet.engine.search;

import java.io.IOException;
import java.util.Collection;
import org.apache.lucene.document.LongField;
import org.apache.lucene.document.SortedNumericDocValuesField;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.FieldDoc;
import org.apache.lucene.search.FieldExistsQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.Scorable;
import org.apache.lucene.search.Sort;
import org.apache.lucene.search.SortField;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.search.grouping.FirstPassGroupingCollector;
import org.apache.lucene.search.grouping.GroupSelector;
import org.apache.lucene.search.grouping.SearchGroup;
import org.apache.lucene.util.ArrayUtil;
import org.apache.lucene.util.BytesRef;
import org.lucet.engine.query.Searcher;
import org.lucet.engine.wire.Node;

/** Keeps one hit for each value of a field. Documents without a value form one group. */
final class Collapsing {
  private Collapsing() {}

  static PerDocument<Object> keys(Node column) {
    return SortValues.of(column, "only");
  }

  /** The first document of each of the first {@code n} groups. */
  static FieldDoc[] leaders(Query query, Node column, Sort sort, int n, Searcher searcher)
      throws IOException {
    // A group tells only its leader's sort values, so the doc id rides along as the last of them.
    int docSlot = sort.getSort().length;
    SortField[] fields = ArrayUtil.growExact(sort.getSort(), docSlot + 1);
    fields[docSlot] = SortField.FIELD_DOC;
    Collection<SearchGroup<Object>> groups =
        searcher
            .collect(
                query,
                new FirstPassGroupingCollector<>(new Keys(keys(column)), new Sort(fields), n))
            .getTopGroups(0);
    return groups == null
        ? new FieldDoc[0]
        : groups.stream()
            .map(group -> group.sortValues)
            .map(values -> new FieldDoc((Integer) values[docSlot], Float.NaN, values))
            .toArray(FieldDoc[]::new);
  }

  /** {@code ["group", column, listing]}: the listing over each hit's group. */
  static PerDocument<Object> members(Node plan, Query query, Searcher searcher) {
    Node column = plan.node(1);
    return leaf -> {
      PerDocument.Reader<Object> keys = keys(column).open(leaf);
      return doc ->
          Listing.own(plan.node(2), within(query, column, keys.read(doc)), searcher, true);
    };
  }

  static Query within(Query query, Node column, Object key) {
    String field = column.string(1);
    BooleanQuery.Builder group = new BooleanQuery.Builder().add(query, Occur.MUST);
    switch (key) {
      case null -> group.add(new FieldExistsQuery(field), Occur.MUST_NOT);
      case BytesRef term -> group.add(new TermQuery(new Term(field, term)), Occur.FILTER);
      default ->
          group.add(
              column.kind().equals("boolean")
                  ? SortedNumericDocValuesField.newSlowExactQuery(field, (Long) key)
                  : LongField.newExactQuery(field, (Long) key),
              Occur.FILTER);
    }
    return group.build();
  }

  private static final class Keys extends GroupSelector<Object> {
    private final PerDocument<Object> keys;
    private PerDocument.Reader<Object> reader;
    private Object key;

    Keys(PerDocument<Object> keys) {
      this.keys = keys;
    }

    @Override
    public void setNextReader(LeafReaderContext leaf) throws IOException {
      reader = keys.open(leaf);
    }

    @Override
    public State advanceTo(int doc) throws IOException {
      key = reader.read(doc);
      return State.ACCEPT;
    }

    @Override
    public Object currentValue() {
      return key;
    }

    @Override
    public Object copyValue() {
      return key;
    }

    @Override
    public void setScorer(Scorable scorer) {}

    @Override
    public void setGroups(Collection<SearchGroup<Object>> groups) {}
  }
}
