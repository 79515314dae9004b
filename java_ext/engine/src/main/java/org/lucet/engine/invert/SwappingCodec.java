package org.lucet.engine.invert;

import java.io.IOException;
import org.apache.lucene.codecs.Codec;
import org.apache.lucene.codecs.FieldsConsumer;
import org.apache.lucene.codecs.FieldsProducer;
import org.apache.lucene.codecs.FilterCodec;
import org.apache.lucene.codecs.NormsProducer;
import org.apache.lucene.codecs.PostingsFormat;
import org.apache.lucene.index.Fields;
import org.apache.lucene.index.FilterLeafReader.FilterFields;
import org.apache.lucene.index.MergeState;
import org.apache.lucene.index.SegmentReadState;
import org.apache.lucene.index.SegmentWriteState;
import org.apache.lucene.index.Terms;

/** Another codec under its own name, which is given other terms than those that Lucene flushes. */
final class SwappingCodec extends FilterCodec {
  interface Swap {
    Terms apply(String field, Terms flushed) throws IOException;
  }

  private final Swap swap;

  SwappingCodec(Codec stock, Swap swap) {
    super(stock.getName(), stock);
    this.swap = swap;
  }

  @Override
  public PostingsFormat postingsFormat() {
    PostingsFormat stock = delegate.postingsFormat();
    return new PostingsFormat(stock.getName()) {
      @Override
      public FieldsConsumer fieldsConsumer(SegmentWriteState state) throws IOException {
        return new Consumer(stock.fieldsConsumer(state));
      }

      @Override
      public FieldsProducer fieldsProducer(SegmentReadState state) throws IOException {
        return stock.fieldsProducer(state);
      }
    };
  }

  private final class Consumer extends FieldsConsumer {
    private final FieldsConsumer stock;

    Consumer(FieldsConsumer stock) {
      this.stock = stock;
    }

    @Override
    public void write(Fields fields, NormsProducer norms) throws IOException {
      Fields swapped =
          new FilterFields(fields) {
            @Override
            public Terms terms(String field) throws IOException {
              Terms flushed = in.terms(field);
              return flushed == null ? null : swap.apply(field, flushed);
            }
          };
      stock.write(swapped, norms);
    }

    @Override
    public void merge(MergeState state, NormsProducer norms) throws IOException {
      stock.merge(state, norms);
    }

    @Override
    public void close() throws IOException {
      stock.close();
    }
  }
}
