package org.lucet.engine.aggregation;

import java.io.IOException;
import java.util.LongSummaryStatistics;
import org.apache.lucene.util.Accountable;
import org.apache.lucene.util.ArrayUtil;
import org.apache.lucene.util.IOSupplier;
import org.apache.lucene.util.RamUsageEstimator;
import org.lucet.engine.control.Failure;
import org.lucet.engine.control.Shortcut;

/** One segment's column in plain arrays, which read several times faster than doc values do. */
final class Unpacked implements Accountable {
  /** Opening doc values takes about as long as reading this many. */
  private static final int OPENING_WORK = 256;

  /** Where each document's values start, and the last one's end; null if each has exactly one. */
  private final int[] starts;

  /** Each value's distance from the base, in the narrowest kind of array that holds them all. */
  private final Object distances;

  private final long base;
  private final long max;
  private final long bytes;

  private Unpacked(int[] starts, int count, long min, long max) {
    this.starts = starts;
    this.base = min;
    this.max = max;
    int bits = Long.SIZE - Long.numberOfLeadingZeros(max - min);
    int width = bits <= 8 ? 1 : bits <= 16 ? 2 : bits < 32 ? 4 : 8;
    distances =
        switch (width) {
          case 1 -> new byte[count];
          case 2 -> new char[count];
          case 4 -> new int[count];
          default -> new long[count];
        };
    bytes = (long) width * count + (starts == null ? 0 : RamUsageEstimator.sizeOf(starts));
  }

  /** Reads from arrays once {@code shortcut} has them, and until then from {@code slow}. */
  static Column.Reader oncePaidOff(
      Shortcut shortcut, int maxDoc, IOSupplier<Column.Reader> slow, Values values)
      throws IOException {
    Unpacked unpacked = shortcut.get(Unpacked.class, 2L * maxDoc, () -> ofOrNull(maxDoc, slow));
    if (unpacked != null) {
      return unpacked.new Reader(values);
    }
    shortcut.spend(OPENING_WORK);
    Column.Reader reader = slow.get();
    return batch -> {
      shortcut.spend(batch.size);
      return reader.read(batch);
    };
  }

  private static Unpacked ofOrNull(int maxDoc, IOSupplier<Column.Reader> source)
      throws IOException {
    try {
      return of(maxDoc, source);
    } catch (Failure e) {
      if (e.kind() != Failure.Kind.QUERY) {
        throw e;
      }
      // A value that cannot be rounded is an error only for a request that matches it.
      return null;
    }
  }

  /** Reads every document, hidden ones too. Null if the arrays might crowd out everything else. */
  private static Unpacked of(int maxDoc, IOSupplier<Column.Reader> source) throws IOException {
    long most = Math.min(ArrayUtil.MAX_ARRAY_LENGTH, Shortcut.MAX_BYTES / 2 / Long.BYTES);
    if (maxDoc >= most) {
      return null;
    }
    int[] starts = new int[maxDoc + 1];
    LongSummaryStatistics extent = new LongSummaryStatistics();
    readAll(
        maxDoc,
        source.get(),
        (batch, values) -> {
          for (int i = 0; i < values.size; i++) {
            starts[batch.docs[values.rows[i]] + 1]++;
            extent.accept(values.longs[i]);
          }
        });
    if (extent.getCount() >= most) {
      return null;
    }
    boolean oneEach = true;
    for (int doc = 1; doc <= maxDoc; doc++) {
      oneEach &= starts[doc] == 1;
      starts[doc] += starts[doc - 1];
    }
    Unpacked unpacked =
        new Unpacked(oneEach ? null : starts, starts[maxDoc], extent.getMin(), extent.getMax());
    readAll(maxDoc, source.get(), (batch, values) -> unpacked.put(starts[batch.docs[0]], values));
    return unpacked;
  }

  private static void readAll(int maxDoc, Column.Reader reader, Column.Sink sink)
      throws IOException {
    Batcher all = new Batcher(1, batch -> sink.accept(batch, reader.read(batch)));
    all.collectRange(0, maxDoc);
    all.flush();
  }

  private void put(int at, Values values) {
    for (int i = 0; i < values.size; i++) {
      long distance = values.longs[i] - base;
      switch (distances) {
        case byte[] array -> array[at + i] = (byte) distance;
        case char[] array -> array[at + i] = (char) distance;
        case int[] array -> array[at + i] = (int) distance;
        default -> ((long[]) distances)[at + i] = distance;
      }
    }
  }

  private void load(Batch batch, Values values) {
    if (starts == null) {
      values.onePerRow(batch.size);
      gather(batch.docs, batch.size, values.longs);
      return;
    }
    for (int row = 0; row < batch.size; row++) {
      for (int at = starts[batch.docs[row]], end = starts[batch.docs[row] + 1]; at < end; at++) {
        values.add(row, at(at));
      }
    }
  }

  private long at(int index) {
    if (distances instanceof byte[] array) {
      return base + (array[index] & 0xFF);
    } else if (distances instanceof char[] array) {
      return base + array[index];
    } else if (distances instanceof int[] array) {
      return base + array[index];
    }
    return base + ((long[]) distances)[index];
  }

  /** {@link #at} with the choice of array outside the loop. */
  private void gather(int[] docs, int size, long[] out) {
    if (distances instanceof byte[] array) {
      for (int i = 0; i < size; i++) {
        out[i] = base + (array[docs[i]] & 0xFF);
      }
    } else if (distances instanceof char[] array) {
      for (int i = 0; i < size; i++) {
        out[i] = base + array[docs[i]];
      }
    } else if (distances instanceof int[] array) {
      for (int i = 0; i < size; i++) {
        out[i] = base + array[docs[i]];
      }
    } else {
      long[] array = (long[]) distances;
      for (int i = 0; i < size; i++) {
        out[i] = base + array[docs[i]];
      }
    }
  }

  /**
   * Counts narrow values in one pass. False if these are not, or the tally has no array for them.
   */
  private boolean countDirectly(int[] docs, int size, Tally tally) {
    boolean narrow = distances instanceof byte[] || distances instanceof char[];
    if (starts != null || !narrow || !tally.reserve(base, max, size)) {
      return false;
    }
    int[] counts = tally.window();
    int first = tally.slot(base);
    if (distances instanceof byte[] array) {
      for (int i = 0; i < size; i++) {
        counts[first + (array[docs[i]] & 0xFF)]++;
      }
    } else {
      char[] array = (char[]) distances;
      for (int i = 0; i < size; i++) {
        counts[first + array[docs[i]]]++;
      }
    }
    return true;
  }

  @Override
  public long ramBytesUsed() {
    return bytes;
  }

  private final class Reader implements Column.Reader {
    private final Values values;

    Reader(Values values) {
      this.values = values;
    }

    @Override
    public Values read(Batch batch) {
      load(batch, values.cleared());
      return values;
    }

    @Override
    public boolean isSingle() {
      return starts == null;
    }

    @Override
    public void count(Batch batch, Tally tally) throws IOException {
      if (!countDirectly(batch.docs, batch.size, tally)) {
        Column.Reader.super.count(batch, tally);
      }
    }
  }
}
