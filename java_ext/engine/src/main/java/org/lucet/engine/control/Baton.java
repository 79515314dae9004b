package org.lucet.engine.control;

import java.util.concurrent.atomic.AtomicLong;

/**
 * Lets threads that search in a loop return to Python in turn. One that finds Python's lock taken
 * sleeps, and waking it takes longer than a quick search. So it spins here for a moment instead,
 * until the thread that returned before it has called Java again.
 */
public final class Baton {
  private static final long MAX_WAIT_NANOS = 20_000;

  /** The thread that is in Python, or 0. */
  private static final AtomicLong HOLDER = new AtomicLong();

  private static volatile long takenAt;

  private Baton() {}

  /** On entering Java, which frees Python's lock. */
  public static void putDown() {
    HOLDER.compareAndSet(Thread.currentThread().threadId(), 0);
  }

  /** On leaving Java. A holder that stays long in Python is not waited for. */
  public static void pickUp() {
    long self = Thread.currentThread().threadId();
    while (HOLDER.get() != 0 && Workers.CORES > 1 && System.nanoTime() - takenAt < MAX_WAIT_NANOS) {
      Thread.onSpinWait();
    }
    takenAt = System.nanoTime();
    HOLDER.set(self);
  }
}
