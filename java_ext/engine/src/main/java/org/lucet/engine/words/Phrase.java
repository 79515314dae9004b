package org.lucet.engine.words;

import java.io.IOException;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.util.ArrayUtil;

/** Counts an exact phrase, reading a term's positions only if the rarer ones leave a place open. */
final class Phrase {
  private final Cursor[] cursors;
  private final int[] offsets;

  /** Where the phrase may start, and how often its first term stands there. */
  private int[] starts = new int[8];

  private int[] repeats = new int[8];

  private Phrase(Cursor[] cursors, int[] offsets) {
    this.cursors = cursors;
    this.offsets = offsets;
  }

  /** Sorts {@code cursors} in place. */
  static Phrase rarestFirst(Cursor[] cursors, int[] positions) {
    int[] offsets = new int[positions.length];
    for (int i = 0; i < cursors.length; i++) {
      Cursor cursor = cursors[i];
      int at = i;
      for (; at > 0 && cursors[at - 1].docFreq > cursor.docFreq; at--) {
        cursors[at] = cursors[at - 1];
        offsets[at] = offsets[at - 1];
      }
      cursors[at] = cursor;
      offsets[at] = positions[i] - positions[0];
    }
    return new Phrase(cursors, offsets);
  }

  /** For a document that has every term. Documents must ascend. */
  int freq(int doc) throws IOException {
    int size = open(cursors[0].positions(doc), offsets[0]);
    for (int i = 1; i < cursors.length && size > 0; i++) {
      size = narrow(cursors[i].positions(doc), offsets[i], size);
    }
    int freq = 0;
    for (int i = 0; i < size; i++) {
      freq += repeats[i];
    }
    return freq;
  }

  // A term can stand twice at one position. Lucene counts that twice for the first term alone.
  private int open(PostingsEnum positions, int offset) throws IOException {
    int freq = positions.freq();
    if (starts.length < freq) {
      starts = ArrayUtil.growNoCopy(starts, freq);
      repeats = new int[starts.length];
    }
    int size = 0;
    for (int i = 0; i < freq; i++) {
      int start = positions.nextPosition() - offset;
      if (size > 0 && starts[size - 1] == start) {
        repeats[size - 1] += offset == 0 ? 1 : 0;
      } else if (start >= 0) {
        starts[size] = start;
        repeats[size++] = 1;
      }
    }
    return size;
  }

  private int narrow(PostingsEnum positions, int offset, int size) throws IOException {
    int kept = 0;
    int next = 0;
    for (int left = positions.freq(); left > 0; left--) {
      int start = positions.nextPosition() - offset;
      if (offset == 0 && kept > 0 && starts[kept - 1] == start) {
        repeats[kept - 1]++;
        continue;
      }
      while (next < size && starts[next] < start) {
        next++;
      }
      if (next == size) {
        break;
      }
      if (starts[next] == start) {
        starts[kept] = start;
        repeats[kept++] = repeats[next++];
      }
    }
    return kept;
  }
}
