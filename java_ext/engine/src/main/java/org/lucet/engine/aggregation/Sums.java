package org.lucet.engine.aggregation;

import java.math.BigInteger;
import org.lucet.engine.wire.Node;

/**
 * An exact sum for each owner, which is rounded only when it is read, so neither the order of the
 * values nor their split into segments and shards can change it. Two doubles hold nearly every sum:
 * the rounded one and its error. What they cannot hold spills into a fixed-point number.
 */
final class Sums implements Exchange.Partial {
  private final double[] sums;
  private final double[] errors;
  private final Spill[] spills;

  Sums(int owners) {
    sums = new double[owners];
    errors = new double[owners];
    spills = new Spill[owners];
  }

  void add(int owner, double value) {
    double lost = lost(sums[owner], value);
    if (addsExactly(errors[owner], lost)) {
      sums[owner] += value;
      errors[owner] += lost;
    } else {
      spill(owner).add(value).add(errors[owner]);
      errors[owner] = 0;
    }
  }

  /** Takes the bits of doubles. It is {@link #add} with the sum held in registers. */
  void addAll(int owner, long[] bits, int size) {
    for (int i = 0; i < size; i++) {
      double sum = sums[owner];
      double error = errors[owner];
      for (; i < size; i++) {
        double value = Double.longBitsToDouble(bits[i]);
        double lost = lost(sum, value);
        if (!addsExactly(error, lost)) {
          break;
        }
        sum += value;
        error += lost;
      }
      sums[owner] = sum;
      errors[owner] = error;
      if (i < size) {
        add(owner, Double.longBitsToDouble(bits[i]));
      }
    }
  }

  /** Exactly what rounding takes from {@code a + b}, or NaN if that is not finite. */
  private static double lost(double a, double b) {
    double sum = a + b;
    double taken = sum - a;
    return (a - (sum - taken)) + (b - taken);
  }

  private static boolean addsExactly(double a, double b) {
    double sum = a + b;
    return sum - a == b && sum - b == a;
  }

  private Spill spill(int owner) {
    return spills[owner] != null ? spills[owner] : (spills[owner] = new Spill());
  }

  double get(int owner) {
    if (spills[owner] != null) {
      spills[owner].add(sums[owner]).add(errors[owner]);
      sums[owner] = errors[owner] = 0;
      return spills[owner].rounded();
    }
    return sums[owner] + errors[owner];
  }

  @Override
  public Object[] state() {
    Object[] spilled = new Object[spills.length];
    for (int owner = 0; owner < spilled.length; owner++) {
      Spill spill = spills[owner];
      spilled[owner] = spill == null ? null : new Object[] {spill.digits, spill.infinite};
    }
    return new Object[] {sums, errors, spilled};
  }

  @Override
  public void add(Node state) {
    for (int owner = 0; owner < sums.length; owner++) {
      add(owner, state.node(0).doubleValue(owner));
      add(owner, state.node(1).doubleValue(owner));
      Node spilled = state.node(2).node(owner);
      if (spilled != null) {
        new Exchange.Counts(spill(owner).digits).add(spilled);
        spill(owner).add(spilled.doubleValue(1));
      }
    }
  }

  /** A multiple of the least double, in digits that have room for the carries of 2^35 values. */
  private static final class Spill {
    private static final int DIGIT_BITS = 28;
    private static final long DIGIT_MASK = (1L << DIGIT_BITS) - 1;
    private static final int FRACTION_BITS = Double.PRECISION - 1;

    final long[] digits = new long[(Double.MAX_EXPONENT - Double.MIN_EXPONENT) / DIGIT_BITS + 3];

    /** The sum of the values that are not finite. */
    double infinite;

    Spill add(double value) {
      if (!Double.isFinite(value)) {
        infinite += value;
        return this;
      }
      int exponent = Math.max(Math.getExponent(value), Double.MIN_EXPONENT);
      long whole = (long) Math.scalb(value, FRACTION_BITS - exponent);
      int digit = (exponent - Double.MIN_EXPONENT) / DIGIT_BITS;
      int shift = (exponent - Double.MIN_EXPONENT) % DIGIT_BITS;
      long upper = whole >> (DIGIT_BITS - shift);
      digits[digit] += (whole << shift) & DIGIT_MASK;
      digits[digit + 1] += upper & DIGIT_MASK;
      digits[digit + 2] += upper >> DIGIT_BITS;
      return this;
    }

    double rounded() {
      if (infinite != 0) {
        return infinite;
      }
      BigInteger whole = BigInteger.ZERO;
      for (int i = digits.length - 1; i >= 0; i--) {
        whole = whole.shiftLeft(DIGIT_BITS).add(BigInteger.valueOf(digits[i]));
      }
      // 62 bits, the last of them set if any below is, round as the whole number does.
      int dropped = Math.max(0, whole.abs().bitLength() - (Long.SIZE - 2));
      long kept = whole.abs().shiftRight(dropped).longValue();
      kept |= dropped > 0 && whole.getLowestSetBit() < dropped ? 1 : 0;
      return Math.scalb(
          (double) kept * whole.signum(), dropped + Double.MIN_EXPONENT - FRACTION_BITS);
    }
  }
}
