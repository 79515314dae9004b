package org.lucet.engine.invert;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.FieldInvertState;
import org.apache.lucene.index.FilterLeafReader.FilterTerms;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.IndexableField;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.search.similarities.BM25Similarity;
import org.apache.lucene.util.SmallFloat;
import org.lucet.view.ExactLengths;

/** Indexes the text fields of one Lucene writer. Thread-safe. */
public final class Inverter {
  private static final double MB = 1 << 20;
  private static final int LEAST_SHARE_FOR_LUCENE = 32;

  private final IndexWriterConfig config;
  private final double bufferMb;
  private final Set<String> markedFields = ConcurrentHashMap.newKeySet();
  private final Map<String, TextBuffer> buffers = new ConcurrentHashMap<>();
  private final AtomicLong lastMarker = new AtomicLong();
  private long bytes;

  /**
   * Changes the codec and the similarity of a writer's {@code config}, before the writer opens. The
   * codec must read a flushed field's terms once, as Lucene's default does.
   */
  public Inverter(IndexWriterConfig config) {
    this.config = config;
    bufferMb = config.getRAMBufferSizeMB();
    config.setCodec(new SwappingCodec(config.getCodec(), this::trueTerms));
    config.setSimilarity(
        new BM25Similarity() {
          @Override
          public long computeNorm(FieldInvertState field) {
            return field.getAttributeSource() instanceof TextBuffer buffer
                ? SmallFloat.intToByte4(buffer.tokens())
                : super.computeNorm(field);
          }
        });
  }

  /** As {@link ExactLengths#addText}. A field must always come with the same analyzer. */
  public void addText(
      List<IndexableField> document, String field, Analyzer analyzer, String... values) {
    if (TermNumbers.supports(analyzer)) {
      Text text = new Text(field, analyzer, values);
      document.add(text);
      document.add(ExactLengths.remainder(field, () -> text.tokens));
    } else {
      ExactLengths.addText(document, field, TextField.TYPE_NOT_STORED, analyzer, values);
    }
  }

  private final class Text extends Field {
    private final Analyzer analyzer;
    private final String[] values;
    private int tokens;

    Text(String field, Analyzer analyzer, String[] values) {
      super(field, TextField.TYPE_NOT_STORED);
      this.analyzer = analyzer;
      this.values = values;
    }

    @Override
    public TokenStream tokenStream(Analyzer writers, TokenStream reuse) {
      TextBuffer buffer = reuse == null ? newBuffer(name, analyzer) : (TextBuffer) reuse;
      try {
        buffer.add(values, values.length > 1 ? writers.getPositionIncrementGap(name) : 0);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      tokens = buffer.tokens();
      if (tokens > 0 && buffer.documents() == 1) {
        buffers.put(buffer.marker(), buffer); // Without a marker, no flush would remove it.
      }
      return buffer;
    }
  }

  private TextBuffer newBuffer(String field, Analyzer analyzer) {
    markedFields.add(field);
    return new TextBuffer(Long.toString(lastMarker.incrementAndGet()), analyzer, this::account);
  }

  /** Takes the buffers' memory out of Lucene's allowance, so that it flushes in time for both. */
  private synchronized void account(long moreBytes) {
    bytes += moreBytes;
    config.setRAMBufferSizeMB(Math.max(bufferMb - bytes / MB, bufferMb / LEAST_SHARE_FOR_LUCENE));
  }

  private Terms trueTerms(String field, Terms flushed) throws IOException {
    if (!markedFields.contains(field)) {
      return flushed;
    }
    TermsEnum markers = flushed.iterator();
    TextBuffer buffer = buffers.remove(markers.next().utf8ToString());
    account(-buffer.reportedBytes());
    TermsEnum terms = buffer.invert(markers.postings(null, PostingsEnum.POSITIONS));
    return new FilterTerms(flushed) {
      @Override
      public TermsEnum iterator() {
        return terms;
      }
    };
  }
}
