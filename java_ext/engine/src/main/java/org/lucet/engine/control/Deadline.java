package org.lucet.engine.control;

import java.io.IOException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import org.apache.lucene.index.QueryTimeout;
import org.apache.lucene.util.IOBooleanSupplier;

/**
 * Ends long work by throwing: at a search's timeout, or when Python's signal handlers raise.
 *
 * <p>Python runs those handlers only between its own instructions, so a long call on its main
 * thread calls back into it now and then. Java threads are never interrupted, as that would close
 * the file they are reading. The threads that share one call may share its deadline.
 */
public final class Deadline implements QueryTimeout {
  private static final long PULSE_NANOS = TimeUnit.MILLISECONDS.toNanos(50);
  private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

  private final Deadline call;
  private final Runnable signalHandlers;
  private final Thread caller = Thread.currentThread();
  private long dueAt;
  private volatile Failure interruption;

  /** The deadline of one call from Python; {@code signalHandlers} is null off its main thread. */
  public Deadline(Runnable signalHandlers) {
    this(null, signalHandlers, PULSE_NANOS);
  }

  private Deadline(Deadline call, Runnable signalHandlers, long nanos) {
    this.call = call;
    this.signalHandlers = signalHandlers;
    this.dueAt = System.nanoTime() + nanos;
  }

  /** A deadline that also ends {@code nanos} from now. */
  public Deadline within(long nanos) {
    return new Deadline(this, null, nanos);
  }

  /** Makes every later check of a call's deadline throw. */
  public void cancel(Failure reason) {
    interruption = reason;
  }

  public boolean runsSignalHandlers() {
    return signalHandlers != null;
  }

  public void check() {
    if (call != null) {
      call.check();
      if (isDue()) {
        throw new Failure(Failure.Kind.TIMEOUT, "the search ran past its timeout");
      }
      return;
    }
    if (signalHandlers != null && Thread.currentThread() == caller && isDue()) {
      try {
        signalHandlers.run();
      } catch (RuntimeException raised) {
        interruption = new Failure(Failure.Kind.INTERRUPTED, "interrupted", raised);
      }
      dueAt = System.nanoTime() + PULSE_NANOS;
    }
    if (interruption != null) {
      throw interruption;
    }
  }

  private boolean isDue() {
    return System.nanoTime() - dueAt >= 0;
  }

  /** Throws rather than return true, so that no partial result is ever built. */
  @Override
  public boolean shouldExit() {
    check();
    return false;
  }

  /** Waits for other threads' work, and throws what it threw. */
  public <T> T await(Future<T> work) {
    while (true) {
      try {
        return work.get(PULSE_NANOS, TimeUnit.NANOSECONDS);
      } catch (TimeoutException stillRunning) {
        check();
      } catch (ExecutionException | InterruptedException e) {
        throw new IllegalStateException(e);
      }
    }
  }

  /** Polls until {@code done}; returns false if that takes longer than {@code nanos}. */
  public boolean await(IOBooleanSupplier done, long nanos) throws IOException {
    long start = System.nanoTime();
    while (!done.get()) {
      if (System.nanoTime() - start >= nanos) {
        return false;
      }
      check();
      LockSupport.parkNanos(POLL_NANOS);
    }
    return true;
  }
}
