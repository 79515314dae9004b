package org.lucet.engine.store;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriterConfig.OpenMode;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.FSDirectory;
import org.apache.lucene.util.IOUtils;
import org.lucet.engine.control.Deadline;
import org.lucet.engine.control.Failure;
import org.lucet.view.ViewCache;

/** One open index: its directory, commits, writer, view cache and held snapshots. Thread-safe. */
public final class Store {
  private static final long VIEW_CACHE_BYTES = Runtime.getRuntime().maxMemory() / 16;

  private final Folder folder;
  private final OwnFiles directory;
  private final Layout layout = new Layout();
  private final Writer writer;
  private final Map<Long, Closeable> held = new ConcurrentHashMap<>();

  // Random, so that a token from before a shard's restart names nothing.
  private final AtomicLong lastToken =
      new AtomicLong(ThreadLocalRandom.current().nextLong(1L << 62));
  private volatile ViewCache views = new ViewCache(VIEW_CACHE_BYTES);
  private volatile Commits commits;

  /** Opens nothing yet. A null folder is an index in memory. */
  public Store(Path folder) throws IOException {
    this(folder, folder == null ? new ByteBuffersDirectory() : FSDirectory.open(folder));
  }

  public Store(Path folder, Directory directory) throws IOException {
    this.folder = new Folder(folder);
    this.directory = new OwnFiles(directory);
    this.writer = new Writer(this.folder, this.directory, layout, this::announceCommit);
  }

  /** Writes the first commit; returns false, and changes nothing, if there is one already. */
  public boolean create(Map<String, String> catalog, long lockNanos, Deadline deadline)
      throws IOException {
    Session session = writer.acquire(OpenMode.CREATE_OR_APPEND, lockNanos, deadline);
    try {
      if (DirectoryReader.indexExists(directory)) {
        writer.rollback(session);
        return false;
      }
      folder.syncEntry();
      session.commit(catalog, deadline);
    } catch (IOException | RuntimeException | Error e) {
      writer.rollback(session);
      throw e;
    }
    writer.release(session);
    return true;
  }

  /** Before {@link #open}: views will walk postings for the lengths that norms round. */
  public void measureLengths() {
    views = new ViewCache(VIEW_CACHE_BYTES, true);
  }

  public void open() throws IOException {
    commits = new Commits(directory, folder, views::warm);
  }

  private void announceCommit() {
    if (commits != null) {
      commits.announce();
    }
  }

  public Commits commits() {
    return commits;
  }

  public Writer writer() {
    return writer;
  }

  public Layout layout() {
    return layout;
  }

  public ViewCache views() {
    return views;
  }

  public Map<String, Object> stats() throws IOException {
    try (Snapshot snapshot = commits.latest()) {
      Map<String, Object> stats = SegmentDetails.of(snapshot.reader());
      ViewCache.Stats cache = views.stats();
      stats.put(
          "view_cache",
          new TreeMap<>(
              Map.of(
                  "bytes", cache.bytes(),
                  "max_bytes", cache.maxBytes(),
                  "entries", cache.entries(),
                  "hits", cache.hits(),
                  "misses", cache.misses(),
                  "evictions", cache.evictions())));
      return stats;
    }
  }

  /** Reads every byte of the newest commit, and throws for the first damaged file. */
  public Map<String, Object> check(Deadline deadline) throws IOException {
    folder.checkUnmoved();
    try (CommitFiles files = CommitFiles.open(directory, deadline)) {
      Map<String, Object> report = files.verify(deadline);
      // A sound file may still be another index's.
      DirectoryReader.open(directory).close();
      return report;
    }
  }

  /** Copies the newest commit into an empty folder, or leaves it empty. */
  public void backup(Path target, Deadline deadline) throws IOException {
    folder.checkUnmoved();
    try (CommitFiles files = CommitFiles.open(directory, deadline)) {
      files.copyTo(target, deadline);
    }
  }

  /** Makes a folder's name durable, after it was renamed. */
  public static void syncEntry(Path folder) throws IOException {
    Folder.syncEntry(folder);
  }

  /**
   * The true reason for a failure. Lucene trusts its files while it searches, so damage surfaces as
   * any exception at all; checksums then tell whether there is some, and where.
   */
  public Failure diagnose(Failure failure, boolean reading, Deadline deadline) {
    try {
      if (failure.mayBeDamage(reading)) {
        check(deadline);
      } else if (failure.kind() == Failure.Kind.STORAGE
          || failure.kind() == Failure.Kind.NOT_FOUND) {
        folder.checkUnmoved();
      }
    } catch (IOException | RuntimeException | Error e) {
      Failure found = Failure.of(e, Failure.Kind.JVM);
      if (e instanceof Failure || found.kind() == Failure.Kind.CORRUPT) {
        return found;
      }
    }
    return failure.kind() == Failure.Kind.NOT_FOUND && commits != null
        ? Failure.damaged("its commit file, segments_N, is missing", failure)
        : failure;
  }

  /** Keeps a resource open between calls, until {@link #release} or the store's end. */
  public long hold(Closeable resource) {
    long token = lastToken.incrementAndGet();
    held.put(token, resource);
    return token;
  }

  public <T> T held(long token, Class<T> type) {
    Closeable resource = held.get(token);
    if (resource == null) {
      throw new Failure(Failure.Kind.CLOSED, "the snapshot is closed");
    }
    return type.cast(resource);
  }

  public void release(long token) throws IOException {
    IOUtils.close(held.remove(token));
  }

  /** As {@link #close} does with the writer, but the store stays open. */
  public void settle(long mergeNanos, Deadline deadline) throws IOException {
    writer.settle(mergeNanos, deadline);
  }

  /**
   * Gives merges {@code mergeNanos} to end. Searches that are under way keep their own reference,
   * and end normally.
   */
  public void close(long mergeNanos, Deadline deadline) throws IOException {
    try {
      writer.close(mergeNanos, deadline);
    } finally {
      for (long token : held.keySet()) {
        release(token);
      }
      writer.ended().thenRun(() -> IOUtils.closeWhileHandlingException(directory, folder));
      IOUtils.close(commits, views);
    }
  }
}
