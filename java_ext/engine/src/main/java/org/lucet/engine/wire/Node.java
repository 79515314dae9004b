package org.lucet.engine.wire;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.lucene.util.BytesRef;

/** A decoded array of the wire format, read by position. Immutable, and equal by content. */
public final class Node {
  private final Object[] items;

  Node(Object[] items) {
    this.items = items;
  }

  Object[] items() {
    return items;
  }

  public int size() {
    return items.length;
  }

  /** The first item, which names the kind of a plan node. */
  public String kind() {
    return string(0);
  }

  public boolean has(int index) {
    return items[index] != null;
  }

  /** A null, Boolean, Long, Double, String, byte[], Node or Map. */
  public Object get(int index) {
    return items[index];
  }

  public String string(int index) {
    return (String) items[index];
  }

  public boolean bool(int index) {
    return (Boolean) items[index];
  }

  public int integer(int index) {
    return Math.toIntExact(longValue(index));
  }

  public long longValue(int index) {
    return (Long) items[index];
  }

  public float floatValue(int index) {
    return ((Number) items[index]).floatValue();
  }

  public double doubleValue(int index) {
    return ((Number) items[index]).doubleValue();
  }

  public byte[] bytes(int index) {
    return (byte[]) items[index];
  }

  /** A term, sent as a string or as raw bytes; null stays null. */
  public BytesRef term(int index) {
    return switch (items[index]) {
      case null -> null;
      case String text -> new BytesRef(text);
      default -> new BytesRef(bytes(index));
    };
  }

  /** The bytes of a little-endian float32 array. */
  public float[] floats(int index) {
    float[] values = new float[bytes(index).length / Float.BYTES];
    littleEndian(index).asFloatBuffer().get(values);
    return values;
  }

  /** The bytes of a little-endian float32 matrix, row by row. */
  public float[][] matrix(int index, int columns) {
    FloatBuffer values = littleEndian(index).asFloatBuffer();
    float[][] rows = new float[values.remaining() / columns][columns];
    for (float[] row : rows) {
      values.get(row);
    }
    return rows;
  }

  private ByteBuffer littleEndian(int index) {
    return ByteBuffer.wrap(bytes(index)).order(ByteOrder.LITTLE_ENDIAN);
  }

  public Node node(int index) {
    return (Node) items[index];
  }

  public List<Node> nodes(int index) {
    return node(index).as(Node[].class);
  }

  public List<String> strings(int index) {
    return node(index).as(String[].class);
  }

  public List<BytesRef> terms(int index) {
    Node values = node(index);
    BytesRef[] terms = new BytesRef[values.size()];
    Arrays.setAll(terms, values::term);
    return Arrays.asList(terms);
  }

  public Map<String, String> stringMap(int index) {
    Map<String, String> strings = new HashMap<>();
    ((Map<?, ?>) items[index]).forEach((key, value) -> strings.put((String) key, (String) value));
    return strings;
  }

  private <T> List<T> as(Class<T[]> type) {
    return Arrays.asList(Arrays.copyOf(items, items.length, type));
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Node node && Arrays.deepEquals(items, node.items);
  }

  @Override
  public int hashCode() {
    return Arrays.deepHashCode(items);
  }

  @Override
  public String toString() {
    return Arrays.deepToString(items);
  }
}
