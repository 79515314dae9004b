package org.lucet.engine.shard;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.lucet.engine.wire.Node;
import org.lucet.engine.wire.Wire;

/** One shard's state for one gather, and then every shard's. */
final class Parcel {
  private final String label;
  private final Object[] own;
  private final Shards.Receiver receiver;
  private final List<Node> states = new ArrayList<>();

  Parcel(String label, Object[] own, Shards.Receiver receiver) {
    this.label = label;
    this.own = own;
    this.receiver = receiver;
  }

  static byte[] pack(List<Parcel> parcels) throws IOException {
    return Wire.encode(parcels.stream().map(each -> new Object[] {each.label, each.own}).toList());
  }

  /** Takes what each shard packed, in shard order. */
  static void unpack(Node packed, List<Parcel> parcels) throws IOException {
    List<String> expected = parcels.stream().map(each -> each.label).toList();
    for (int shard = 0; shard < packed.size(); shard++) {
      Node theirs = Wire.decode(packed.bytes(shard));
      List<String> labels = new ArrayList<>();
      for (int i = 0; i < theirs.size(); i++) {
        labels.add(theirs.node(i).string(0));
      }
      if (!labels.equals(expected)) {
        throw new IllegalStateException(
            "the shards fell out of step: %.200s met %.200s".formatted(expected, labels));
      }
      for (int i = 0; i < theirs.size(); i++) {
        parcels.get(i).states.add(theirs.node(i).node(1));
      }
    }
  }

  void deliver() throws IOException {
    receiver.accept(states);
  }
}
