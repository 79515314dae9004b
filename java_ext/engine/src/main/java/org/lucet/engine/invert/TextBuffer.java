package org.lucet.engine.invert;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;
import org.apache.lucene.analysis.tokenattributes.PositionIncrementAttribute;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.util.ArrayUtil;

/**
 * One text field of one unwritten segment. It is the stream of that field's markers too, because
 * Lucene keeps a stream for each field of each such segment and hands it back for reuse. The thread
 * that holds the segment uses it.
 */
final class TextBuffer extends TokenStream {
  private static final int MAX_PAGE = 1 << 16;
  private static final int DOCUMENTS_PER_REPORT = 64;

  private final PositionIncrementAttribute step = addAttribute(PositionIncrementAttribute.class);
  private final String marker;
  private final TermNumbers analysed;
  private final LongConsumer onGrowth;

  // For each document, within one page: how many numbers it has, and then those.
  private final List<int[]> pages = new ArrayList<>();
  private int[] page = {};
  private int used;
  private long pageBytes;

  // For each document, its page above its offset.
  private long[] places = {};
  private int documents;
  private boolean markerDue;
  private long reportedBytes;

  /** {@code onGrowth} is told of further bytes in use. */
  TextBuffer(String marker, Analyzer analyzer, LongConsumer onGrowth) {
    addAttribute(CharTermAttribute.class).append(marker);
    this.marker = marker;
    this.analysed = new TermNumbers(analyzer);
    this.onGrowth = onGrowth;
  }

  /** Takes the next document's values. */
  void add(String[] values, int gap) throws IOException {
    analysed.analyse(values, gap);
    markerDue = analysed.tokens() > 0;
    if (!markerDue) {
      return;
    }
    int size = analysed.size();
    if (used + size >= page.length) {
      page = new int[Math.max(size + 1, Math.min(2 * page.length, MAX_PAGE))];
      pages.add(page);
      pageBytes += (long) page.length * Integer.BYTES;
      used = 0;
    }
    places = ArrayUtil.grow(places, documents + 1);
    places[documents++] = (long) (pages.size() - 1) << Integer.SIZE | used;
    if (used == 0 || documents % DOCUMENTS_PER_REPORT == 0) {
      report();
    }
    page[used++] = size;
    System.arraycopy(analysed.numbers(), 0, page, used, size);
    used += size;
  }

  private void report() {
    long bytes = pageBytes + (long) places.length * Long.BYTES + analysed.bytes();
    onGrowth.accept(bytes - reportedBytes);
    reportedBytes = bytes;
  }

  String marker() {
    return marker;
  }

  /** How many documents have tokens. */
  int documents() {
    return documents;
  }

  long reportedBytes() {
    return reportedBytes;
  }

  /** How many tokens the last document has. */
  int tokens() {
    return analysed.tokens();
  }

  @Override
  public boolean incrementToken() {
    boolean due = markerDue;
    markerDue = false;
    step.setPositionIncrement(documents);
    return due;
  }

  /** Leaves the marker's term in place. */
  @Override
  public void end() {
    step.setPositionIncrement(0);
  }

  /** Gives the true postings for the marker's, and empties the buffer. */
  TermsEnum invert(PostingsEnum markers) throws IOException {
    int[] docs = new int[documents];
    long[] sorted = new long[documents];
    int count = 0;
    for (; markers.nextDoc() != PostingsEnum.NO_MORE_DOCS; count++) {
      docs[count] = markers.docID();
      sorted[count] = places[markers.nextPosition()];
    }
    SortedPostings postings = new SortedPostings(analysed.terms());
    for (int i = 0; i < count; i++) {
      int[] numbers = pages.get((int) (sorted[i] >>> Integer.SIZE));
      int from = (int) sorted[i] + 1;
      postings.count(numbers, from, from + numbers[from - 1]);
    }
    postings.allocate();
    for (int i = 0; i < count; i++) {
      int[] numbers = pages.get((int) (sorted[i] >>> Integer.SIZE));
      int from = (int) sorted[i] + 1;
      postings.place(docs[i], numbers, from, from + numbers[from - 1]);
    }
    pages.clear();
    return postings;
  }
}
