package org.lucet.view;

import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.util.IOUtils;

/** Opens the views in recent use on a new reader, in the background. */
final class Warmer {
  private static final int MAX_VIEWS = 256;

  // Only the first use in a round is timed, so a view is recent by either measure.
  private static final int RECENT_ROUNDS = 64;
  private static final long RECENT_NANOS = Duration.ofMinutes(10).toNanos();

  /** One thread for all caches, which ends when it has had nothing to do for a while. */
  private static final Executor THREAD =
      new ThreadPoolExecutor(
          0,
          1,
          2,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          Thread.ofPlatform().name("lucet-view-warmer").daemon().factory());

  private final AtomicReference<DirectoryReader> pending = new AtomicReference<>();
  private final AtomicInteger round = new AtomicInteger();

  /** Guarded by this. The most recently used view comes last. */
  private final SequencedMap<Object, Use> recent = new LinkedHashMap<>();

  /** Held while a reference to a reader is, so that {@link #close} can wait for its release. */
  private final Object working = new Object();

  private volatile boolean closed;

  /** Takes the lock only for a view's first use since the last warming. */
  void noteUse(View view) {
    int now = round.get();
    if (view.round != now) {
      view.round = now;
      synchronized (this) {
        recent.putLast(View.key(view.filter()), new Use(view, System.nanoTime()));
        if (recent.size() > MAX_VIEWS) {
          recent.pollFirstEntry().getValue().view().round = -1;
        }
      }
    }
  }

  /** A reader that is still waiting its turn gives way to the newer one. */
  void warm(DirectoryReader reader) {
    round.incrementAndGet();
    if (isInUse() && pending.getAndSet(reader) == null) {
      THREAD.execute(this::warmPending);
    }
  }

  private synchronized boolean isInUse() {
    return !recent.isEmpty();
  }

  private synchronized List<View> recentViews() {
    long now = System.nanoTime();
    return recent.reversed().values().stream()
        .filter(use ->
            now - use.nanos() < RECENT_NANOS || round.get() - use.view().round < RECENT_ROUNDS)
        .map(Use::view)
        .toList();
  }

  private void warmPending() {
    DirectoryReader reader = pending.getAndSet(null);
    synchronized (working) {
      if (closed || !reader.tryIncRef()) {
        return;
      }
      try {
        for (View view : recentViews()) {
          if (!closed && !view.wasEvicted()) {
            warm(view, reader);
          }
        }
      } finally {
        IOUtils.closeWhileHandlingException(reader::decRef);
      }
    }
  }

  private static void warm(View view, DirectoryReader reader) {
    try {
      view.warm(reader);
    } catch (IOException | RuntimeException e) {
      // Nothing is cached after a failure, so a search that needs the same work reports it.
      System.getLogger(Warmer.class.getName()).log(System.Logger.Level.DEBUG, "warming failed", e);
    }
  }

  /** Returns once the warmer holds no reader, and will take none. */
  void close() {
    closed = true;
    synchronized (working) {
      synchronized (this) {
        recent.clear();
      }
    }
  }

  private record Use(View view, long nanos) {}
}
