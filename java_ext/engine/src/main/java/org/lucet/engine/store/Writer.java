package org.lucet.engine.store;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.lucene.index.IndexWriterConfig.OpenMode;
import org.apache.lucene.store.AlreadyClosedException;
import org.apache.lucene.store.LockObtainFailedException;
import org.lucet.engine.control.Deadline;
import org.lucet.engine.control.Failure;
import org.lucet.engine.control.Workers;

/**
 * Holds a {@link Session}, and with it the write lock, from a write until its merges have ended and
 * the index is idle or another writer waits. Python lets one thread at a time between {@link
 * #acquire} and {@link #release} or {@link #rollback}. Nothing waits while it holds this monitor.
 */
public final class Writer {
  private static final long IDLE_NANOS = TimeUnit.MILLISECONDS.toNanos(200);
  private static final long WATCH_MILLIS = 25;

  /** How long a caller waits for aborted work to end. The rest happens behind its back. */
  private static final long ROLLBACK_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  private static final ScheduledExecutorService TIMER =
      new ScheduledThreadPoolExecutor(1, Thread.ofPlatform().daemon().name("lucet-idle").factory());

  private final Folder folder;
  private final OwnFiles directory;
  private final Layout layout;
  private final Runnable onCommit;
  private final MergeBudget budget;

  private Session session;
  private ScheduledFuture<?> watch;
  private boolean inUse;
  private boolean wanted;
  private boolean closed;
  private long usedAt;

  // The two steps in which the last session ends. Neither fails.
  private volatile CompletableFuture<?> mergesKept = CompletableFuture.completedFuture(null);
  private volatile CompletableFuture<?> ended = mergesKept;

  Writer(Folder folder, OwnFiles directory, Layout layout, Runnable onCommit) {
    this.folder = folder;
    this.directory = directory;
    this.layout = layout;
    this.onCommit = onCommit;
    this.budget = new MergeBudget(folder::usableBytes);
    budget.setNoCFSRatio(1);
    budget.setMaxCFSSegmentSizeMB(Layout.MAX_COMPOUND_MB);
  }

  /** Takes the write lock, waiting up to {@code nanos} for another writer to give it up. */
  public Session acquire(long nanos, Deadline deadline) throws IOException {
    // Never CREATE_OR_APPEND: had the commit file gone missing, that would delete all the others.
    return acquire(OpenMode.APPEND, nanos, deadline);
  }

  Session acquire(OpenMode mode, long nanos, Deadline deadline) throws IOException {
    folder.checkWritable();
    synchronized (this) {
      refuseIfClosed();
      if (session != null && (!session.isUsable() || (wanted && !session.isMerging()))) {
        end(true);
      }
      if (session != null) {
        inUse = true;
        return session;
      }
    }
    deadline.await(ended);
    try (Turnstile turn = new Turnstile(folder, directory)) {
      // The last try needs no turn, in case the writer that has it is stopped.
      if (!deadline.await(() -> tryInTurn(turn, mode), nanos) && !tryOpen(mode)) {
        throw new Failure(
            Failure.Kind.LOCKED,
            "another writer held the index for over %.3g s; see lock_timeout"
                .formatted(nanos / 1e9));
      }
    }
    synchronized (this) {
      refuseIfClosed();
      return session;
    }
  }

  private boolean tryInTurn(Turnstile turn, OpenMode mode) throws IOException {
    refuseIfClosed();
    if (isInPlace() && turn.isClear() && tryOpen(mode)) {
      return true;
    }
    turn.tryEnter();
    return false;
  }

  private synchronized void refuseIfClosed() {
    if (closed) {
      throw new AlreadyClosedException("the index is closed");
    }
  }

  // Taking a lock would create a deleted folder again.
  private boolean isInPlace() throws IOException {
    folder.checkUnmoved();
    return true;
  }

  private boolean tryOpen(OpenMode mode) throws IOException {
    Session opened;
    try {
      opened = open(mode);
    } catch (LockObtainFailedException held) {
      return false;
    }
    synchronized (this) {
      session = opened;
      inUse = true;
      setWanted(false);
      watch =
          TIMER.scheduleWithFixedDelay(
              () -> watch(opened), WATCH_MILLIS, WATCH_MILLIS, TimeUnit.MILLISECONDS);
      if (closed) {
        end(false);
      }
    }
    return true;
  }

  private Session open(OpenMode mode) throws IOException {
    return new Session(directory, layout.writerConfig().setOpenMode(mode), budget, onCommit);
  }

  /** Ends a use of the session that left no change pending. */
  public synchronized void release(Session used) {
    if (session == used) {
      inUse = false;
      usedAt = System.nanoTime();
    }
  }

  /** Drops everything since the last commit, so that no later commit can pick it up. */
  public void rollback(Session used) throws IOException {
    synchronized (this) {
      if (session == used) {
        end(false);
      }
    }
    new Deadline(null).await(ended::isDone, ROLLBACK_NANOS);
  }

  /** Gives merges up to {@code nanos} to end, keeps those that did, and frees the lock. */
  void settle(long nanos, Deadline deadline) throws IOException {
    try {
      deadline.await(() -> !isIdleButMerging(), nanos);
    } finally {
      synchronized (this) {
        if (session != null && (closed || !inUse)) {
          end(!inUse);
        }
      }
    }
    deadline.await(mergesKept);
    deadline.await(ended::isDone, ROLLBACK_NANOS);
  }

  private synchronized boolean isIdleButMerging() {
    return session != null && !inUse && session.isMerging();
  }

  /** Settles for good, dropping a write in progress. */
  void close(long nanos, Deadline deadline) throws IOException {
    synchronized (this) {
      closed = true;
    }
    settle(nanos, deadline);
  }

  /** Completes once the last session has stopped using the directory. */
  CompletableFuture<?> ended() {
    return ended;
  }

  private void watch(Session watched) {
    try {
      boolean someoneWaits = someoneWaits();
      synchronized (this) {
        if (session == watched) {
          setWanted(someoneWaits);
          boolean idle = System.nanoTime() - usedAt > IDLE_NANOS;
          if (!inUse && (idle || wanted) && !session.isMerging()) {
            end(true);
          }
        }
      }
    } catch (OutOfMemoryError e) {
      // Throwing would cancel the watch, and the lock would be held for good.
    }
  }

  private boolean someoneWaits() {
    try (Turnstile turn = new Turnstile(folder, directory)) {
      return isInPlace() && !turn.isClear();
    } catch (IOException | RuntimeException e) {
      return false;
    }
  }

  private void setWanted(boolean someoneWaits) {
    wanted = someoneWaits;
    budget.setYielding(someoneWaits);
  }

  private void end(boolean keepMerges) {
    Session ending = session;
    if (keepMerges) {
      mergesKept = Workers.start(ending::keepMerges).exceptionally(error -> null);
    } else {
      ending.abandon();
    }
    ended = Workers.after(mergesKept, () -> rollBackAndSweep(ending)).exceptionally(error -> null);
    watch.cancel(false);
    session = null;
    inUse = false;
  }

  /** After a tragedy Lucene deletes nothing, so a full disk would stay full. A new writer does. */
  private void rollBackAndSweep(Session ending) throws IOException {
    if (!ending.rollback() && isInPlace()) {
      open(OpenMode.APPEND).rollback();
    }
  }
}
