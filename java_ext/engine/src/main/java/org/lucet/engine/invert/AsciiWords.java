package org.lucet.engine.invert;

import org.apache.lucene.analysis.standard.StandardAnalyzer;
import org.apache.lucene.util.ArrayUtil;

/**
 * Finds the words of Lucene's standard tokenizer in ASCII text, by Unicode's rules for word breaks,
 * and puts them in lower case. One thread uses it.
 */
final class AsciiWords {
  /** The tokenizer cuts a longer word into pieces. */
  static final int LONGEST = StandardAnalyzer.DEFAULT_MAX_TOKEN_LENGTH;

  /** How far past a word's start {@link #lowered} may be read. */
  static final int PADDING = 16;

  private static final int LETTER = 1;
  private static final int DIGIT = 2;
  private static final int UNDERSCORE = 3;
  private static final int JOINS_LETTERS = 4;
  private static final int JOINS_DIGITS = 5;
  private static final int JOINS_EITHER = 6;
  private static final int KIND_BITS = 3;

  private static final byte[] KINDS = new byte[256];
  private static final byte[] LOWER = new byte[256];

  /** By the kinds of three characters in a row: 1 if the middle one is part of a word. */
  private static final byte[] IN_WORD = new byte[1 << 3 * KIND_BITS];

  static {
    for (int c = 0; c < 128; c++) {
      KINDS[c] = (byte) kind(c);
      LOWER[c] = (byte) Character.toLowerCase(c);
    }
    int mask = (1 << KIND_BITS) - 1;
    for (int three = 0; three < IN_WORD.length; three++) {
      boolean inWord = inWord(three >> 2 * KIND_BITS, (three >> KIND_BITS) & mask, three & mask);
      IN_WORD[three] = (byte) (inWord ? 1 : 0);
    }
  }

  private byte[] lowered = {};
  private int[] edges = {};

  private static int kind(int c) {
    return switch (c) {
      case '_' -> UNDERSCORE;
      case ':' -> JOINS_LETTERS;
      case ',', ';' -> JOINS_DIGITS;
      case '.', '\'' -> JOINS_EITHER;
      default -> Character.isLetter(c) ? LETTER : Character.isDigit(c) ? DIGIT : 0;
    };
  }

  private static boolean inWord(int before, int kind, int after) {
    return switch (kind) {
      case LETTER, DIGIT, UNDERSCORE -> true;
      case JOINS_LETTERS -> before == after && before == LETTER;
      case JOINS_DIGITS -> before == after && before == DIGIT;
      case JOINS_EITHER -> before == after && (before == LETTER || before == DIGIT);
      default -> false;
    };
  }

  /**
   * Returns how many words there are between two offsets of a text. It does not know that
   * underscores alone are no word, nor that a word can be too long.
   */
  int split(byte[] text, int from, int to) {
    int length = to - from;
    byte[] lowered = this.lowered = ArrayUtil.growNoCopy(this.lowered, length + PADDING);
    int[] edges = this.edges = ArrayUtil.growNoCopy(this.edges, length + 2);
    int three = 0;
    int count = 0;
    int before = 0;
    // No branch depends on the text, as the processor cannot guess where a word ends.
    for (int i = 0; i < length; i++) {
      int c = text[from + i] & 0xff;
      lowered[i] = LOWER[c];
      three = (three << KIND_BITS | KINDS[c]) & (IN_WORD.length - 1);
      int inWord = IN_WORD[three];
      edges[count] = i - 1;
      count += inWord ^ before;
      before = inWord;
    }
    int last = IN_WORD[(three << KIND_BITS) & (IN_WORD.length - 1)];
    edges[count] = length - 1;
    count += last ^ before;
    edges[count] = length;
    return (count + last) / 2;
  }

  /** What was split, in lower case. */
  byte[] lowered() {
    return lowered;
  }

  int start(int word) {
    return edges[2 * word];
  }

  int length(int word) {
    return edges[2 * word + 1] - edges[2 * word];
  }
}
