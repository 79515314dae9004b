package org.lucet.engine.control;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.util.Accountable;
import org.apache.lucene.util.IOSupplier;

/**
 * Something that makes searches faster but takes time to build, kept until its segment or reader
 * closes. It is built only once the work done without it has cost as much as building it would, so
 * no workload pays more than twice. It never changes an answer, and all views and threads share it.
 * Past a total size, the least recently used go.
 */
public final class Shortcut {
  public static final long MAX_BYTES = Runtime.getRuntime().maxMemory() / 8;

  /** For one owner. Requests can name any number, as each interval of a histogram has its own. */
  private static final long MAX_NAMES = Math.clamp(MAX_BYTES >> 12, 1 << 10, 1 << 17);

  private static final Map<IndexReader.CacheKey, Map<Object, Shortcut>> BY_OWNER =
      new ConcurrentHashMap<>();

  /** No less than what is held: it learns of closed owners only when it is counted afresh. */
  private static long heldBytes;

  private final AtomicLong spent = new AtomicLong();
  private final AtomicBoolean claimed = new AtomicBoolean();
  private volatile Accountable value;
  private volatile long usedAt;

  /** Without an owner it is the caller's alone. */
  public static Shortcut of(IndexReader.CacheHelper owner, Object name) {
    if (owner == null) {
      return new Shortcut();
    }
    Map<Object, Shortcut> owned = BY_OWNER.get(owner.getKey());
    Shortcut known = owned == null ? null : owned.get(name);
    return known != null ? known : add(owner, name);
  }

  private static Shortcut add(IndexReader.CacheHelper owner, Object name) {
    Map<Object, Shortcut> owned =
        BY_OWNER.computeIfAbsent(
            owner.getKey(),
            key -> {
              owner.addClosedListener(BY_OWNER::remove);
              return new ConcurrentHashMap<>();
            });
    if (owned.size() >= MAX_NAMES) {
      forgetHalf(owned);
    }
    return owned.computeIfAbsent(name, key -> new Shortcut());
  }

  private static void forgetHalf(Map<Object, Shortcut> owned) {
    long[] times = owned.values().stream().mapToLong(each -> each.usedAt).sorted().toArray();
    owned.values().removeIf(each -> times.length > 0 && each.usedAt <= times[times.length / 2]);
  }

  /** Notes work that the shortcut would have saved. */
  public void spend(long work) {
    spent.addAndGet(work);
  }

  /** Null unless it is there already. */
  public <T extends Accountable> T built(Class<T> type) {
    usedAt = System.nanoTime();
    return type.cast(value);
  }

  /** Null until it has paid off, while another thread builds it, or if {@code build} declined. */
  public <T extends Accountable> T get(Class<T> type, long price, IOSupplier<T> build)
      throws IOException {
    if (value == null && spent.get() >= price && claimed.compareAndSet(false, true)) {
      usedAt = System.nanoTime();
      T built = build.get();
      value = built;
      account(built == null ? 0 : built.ramBytesUsed());
    }
    return built(type);
  }

  private static synchronized void account(long bytes) {
    heldBytes += bytes;
    if (heldBytes > MAX_BYTES) {
      heldBytes = evict();
    }
  }

  /** Leaves room to spare, so that the next builds need not count again. Returns what is left. */
  private static long evict() {
    record Held(Shortcut shortcut, long usedAt, long bytes) {}
    List<Held> held = new ArrayList<>();
    for (Map<Object, Shortcut> owned : BY_OWNER.values()) {
      for (Shortcut each : owned.values()) {
        Accountable built = each.value;
        if (built != null) {
          held.add(new Held(each, each.usedAt, built.ramBytesUsed()));
        }
      }
    }
    held.sort(Comparator.comparingLong(Held::usedAt).reversed());
    long bytes = 0;
    for (Held each : held) {
      if (bytes == 0 || bytes + each.bytes() <= MAX_BYTES - MAX_BYTES / 8) {
        bytes += each.bytes();
      } else {
        each.shortcut().value = null;
        each.shortcut().spent.set(0);
        each.shortcut().claimed.set(false);
      }
    }
    return bytes;
  }
}
