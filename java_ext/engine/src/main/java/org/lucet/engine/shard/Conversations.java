package org.lucet.engine.shard;

import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.lucet.engine.control.Deadline;
import org.lucet.engine.control.Failure;
import org.lucet.engine.control.Workers;
import org.lucet.engine.wire.Node;

/**
 * The reads over several shards that one index has a part in. Each call answers {@code ["gather",
 * state]} to be resumed, {@code ["merge", state]} for the first shard alone to be resumed, or
 * {@code ["done", answer]}. Thread-safe.
 */
public final class Conversations {
  /** A shard's read, which runs on a thread of its own. */
  public interface Read {
    Object run(Shards shards, Deadline deadline) throws IOException;
  }

  private final Map<String, Conversation> open = new ConcurrentHashMap<>();

  /**
   * {@code [kind, the read's name, this shard's place, the number of shards, the nanoseconds that
   * it waits to be resumed, ...]}
   */
  public Object[] start(Node request, Read read, Deadline caller) throws IOException {
    String name = request.string(1);
    Conversation conversation =
        new Conversation(request.integer(2), request.integer(3), request.longValue(4));
    open.put(name, conversation);
    Workers.start(() -> {
      conversation.run(read);
      open.remove(name);
    });
    return conversation.reply(caller);
  }

  /** {@code [kind, the read's name, every shard's state]} */
  public Object[] resume(Node request, Deadline caller) throws IOException {
    Conversation conversation = open.get(request.string(1));
    if (conversation == null || !conversation.resume(request.node(2))) {
      throw new Failure(
          Failure.Kind.TIMEOUT,
          "a shard no longer waits for the others: the search ran past its timeout, "
              + "or the shard was restarted");
    }
    return conversation.reply(caller);
  }

  public void abandon(String name) {
    Conversation conversation = open.get(name);
    if (conversation != null) {
      conversation.fail(new Failure(Failure.Kind.CLOSED, "the read was abandoned"));
    }
  }

  public void abandonAll() {
    open.keySet().forEach(this::abandon);
  }

  /** How many reads hold a thread. */
  public int size() {
    return open.size();
  }
}
