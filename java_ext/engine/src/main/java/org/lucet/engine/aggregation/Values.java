package org.lucet.engine.aggregation;

import org.apache.lucene.util.ArrayUtil;

/** The values of a batch, as longs, each with the row that it belongs to, in the order of rows. */
final class Values {
  long[] longs = new long[0];
  int[] rows = new int[0];
  int size;

  /** How many of {@link #rows} are known to be their own index. */
  private int aligned;

  Values cleared() {
    size = 0;
    return this;
  }

  /** Makes room for exactly one value in each of {@code count} rows. */
  void onePerRow(int count) {
    reserve(count);
    for (; aligned < count; aligned++) {
      rows[aligned] = aligned;
    }
    size = count;
  }

  void add(int row, long value) {
    if (size == longs.length) {
      reserve(size + 1);
    }
    aligned = 0;
    rows[size] = row;
    longs[size++] = value;
  }

  /** For a column that was read by {@link Column#numbers}. */
  double number(int index) {
    return Double.longBitsToDouble(longs[index]);
  }

  /** Keeps one of each row's equal values, which are adjacent. */
  Values withoutRepeats() {
    if (aligned >= size) {
      return this;
    }
    int count = size;
    size = 1;
    for (int i = 1; i < count; i++) {
      if (rows[i] != rows[size - 1] || longs[i] != longs[size - 1]) {
        add(rows[i], longs[i]);
      }
    }
    return this;
  }

  /** Gives {@code value} to each of the first {@code count} rows that has none. */
  Values filled(int count, long value) {
    if (size == count && aligned >= size) {
      return this;
    }
    int present = 0;
    for (int i = 0; i < size; i++) {
      present += i == 0 || rows[i] != rows[i - 1] ? 1 : 0;
    }
    if (present == count) {
      return this;
    }
    int from = size - 1;
    size += count - present;
    reserve(size);
    aligned = 0;
    for (int row = count - 1, to = size - 1; row >= 0; row--) {
      if (from < 0 || rows[from] != row) {
        longs[to] = value;
        rows[to--] = row;
      }
      while (from >= 0 && rows[from] == row) {
        longs[to] = longs[from--];
        rows[to--] = row;
      }
    }
    return this;
  }

  private void reserve(int count) {
    if (longs.length < count) {
      longs = ArrayUtil.grow(longs, count);
      rows = ArrayUtil.growExact(rows, longs.length);
    }
  }
}
