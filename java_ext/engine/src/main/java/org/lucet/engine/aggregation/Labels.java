package org.lucet.engine.aggregation;

import java.io.IOException;
import java.util.Arrays;
import org.apache.lucene.util.BytesRef;
import org.lucet.engine.wire.Node;

/**
 * Turns a key into what Python and other shards are told: a Long, a Double, a BytesRef, or an array
 * of them.
 */
interface Labels {
  Object of(long key) throws IOException;

  /** The label at {@code index}, as it was before it crossed. */
  static Object read(Node labels, int index) {
    return switch (labels.get(index)) {
      case null -> null;
      case Number number -> number;
      case Node parts -> {
        Object[] label = new Object[parts.size()];
        Arrays.setAll(label, i -> read(parts, i));
        yield label;
      }
      default -> labels.term(index);
    };
  }

  /** The order of keys, for labels of one kind. */
  static int compare(Object a, Object b) {
    return switch (a) {
      case BytesRef term -> term.compareTo((BytesRef) b);
      case Long number -> number.compareTo((Long) b);
      case Double number -> number.compareTo((Double) b);
      default -> Arrays.compare((Object[]) a, (Object[]) b, Labels::compare);
    };
  }
}
