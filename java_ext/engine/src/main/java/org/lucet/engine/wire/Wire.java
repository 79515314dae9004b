package org.lucet.engine.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.lucene.util.BytesRef;
import org.msgpack.core.MessageBufferPacker;
import org.msgpack.core.MessagePack;
import org.msgpack.core.MessagePacker;
import org.msgpack.core.MessageUnpacker;

/** Turns MessagePack into {@link Node}s, and plain Java values into MessagePack. */
public final class Wire {
  private static final MessagePack.PackerConfig PACKER =
      new MessagePack.PackerConfig().withBufferSize(1024);

  private Wire() {}

  public static Node decode(byte[] message) throws IOException {
    return (Node) read(MessagePack.newDefaultUnpacker(message));
  }

  public static byte[] encode(Object value) throws IOException {
    MessageBufferPacker out = PACKER.newBufferPacker();
    write(out, value);
    return out.toByteArray();
  }

  private static Object read(MessageUnpacker in) throws IOException {
    return switch (in.getNextFormat().getValueType()) {
      case NIL -> {
        in.unpackNil();
        yield null;
      }
      case BOOLEAN -> in.unpackBoolean();
      case INTEGER -> in.unpackLong();
      case FLOAT -> in.unpackDouble();
      case STRING -> new String(in.readPayload(in.unpackRawStringHeader()), UTF_8);
      case BINARY -> in.readPayload(in.unpackBinaryHeader());
      case ARRAY -> {
        Object[] items = new Object[in.unpackArrayHeader()];
        for (int i = 0; i < items.length; i++) {
          items[i] = read(in);
        }
        yield new Node(items);
      }
      case MAP -> {
        Map<Object, Object> entries = new LinkedHashMap<>();
        for (int left = in.unpackMapHeader(); left > 0; left--) {
          entries.put(read(in), read(in));
        }
        yield entries;
      }
      case EXTENSION -> throw new IllegalStateException("plans carry no extension types");
    };
  }

  private static void write(MessagePacker out, Object value) throws IOException {
    switch (value) {
      case null -> out.packNil();
      case Utf8(BytesRef text) ->
          out.packRawStringHeader(text.length).writePayload(text.bytes, text.offset, text.length);
      case BytesRef raw ->
          out.packBinaryHeader(raw.length).writePayload(raw.bytes, raw.offset, raw.length);
      case byte[] raw -> write(out, new BytesRef(raw));
      case String text -> write(out, new Utf8(new BytesRef(text)));
      case Boolean flag -> out.packBoolean(flag);
      case Double number -> out.packDouble(number);
      case Float number -> out.packFloat(number);
      case Number number -> out.packLong(number.longValue());
      case float[] floats -> {
        ByteBuffer raw = ByteBuffer.allocate(floats.length * Float.BYTES);
        raw.order(ByteOrder.LITTLE_ENDIAN).asFloatBuffer().put(floats);
        write(out, raw.array());
      }
      case long[] numbers -> {
        out.packArrayHeader(numbers.length);
        for (long number : numbers) {
          out.packLong(number);
        }
      }
      case double[] numbers -> {
        out.packArrayHeader(numbers.length);
        for (double number : numbers) {
          out.packDouble(number);
        }
      }
      case Node node -> write(out, node.items());
      case Object[] items -> write(out, Arrays.asList(items));
      case Collection<?> items -> {
        out.packArrayHeader(items.size());
        for (Object item : items) {
          write(out, item);
        }
      }
      case Map<?, ?> entries -> {
        out.packMapHeader(entries.size());
        for (Map.Entry<?, ?> entry : entries.entrySet()) {
          write(out, entry.getKey());
          write(out, entry.getValue());
        }
      }
      default -> throw new IllegalStateException("no wire form for " + value.getClass());
    }
  }
}
