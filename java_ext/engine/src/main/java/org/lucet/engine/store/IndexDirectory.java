package org.lucet.engine.store;

import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.lucene.store.AlreadyClosedException;
import org.apache.lucene.store.FilterDirectory;
import org.apache.lucene.store.IOContext;
import org.apache.lucene.store.IndexOutput;
import org.apache.lucene.store.Lock;

/**
 * The directory as one writer sees it. It knows whether a commit took effect, whatever Lucene threw
 * afterwards. Lucene syncs every live file at each commit; files never change once written, so this
 * syncs each only once. Thread-safe.
 */
final class IndexDirectory extends FilterDirectory {
  private final OwnFiles files;
  private final Merges merges;
  private final Set<String> created = ConcurrentHashMap.newKeySet();
  private final Set<String> durable = ConcurrentHashMap.newKeySet();
  private volatile Lock lock;
  private volatile boolean abandoned;

  // The commit file that has its final name, but is not yet known to survive a power cut.
  private volatile String undecided;
  private volatile String published;

  IndexDirectory(OwnFiles files, Merges merges) {
    super(new Staging(new GroupedSync(files)));
    this.files = files;
    this.merges = merges;
  }

  void markDurable(Collection<String> names) {
    durable.addAll(names);
  }

  /** The last commit file that became durable through this directory, or null. */
  String published() {
    return published;
  }

  boolean hasUndecidedCommit() {
    return undecided != null;
  }

  /** Ends flushes at their next file, and lets nothing more be committed. */
  void abandon() {
    abandoned = true;
  }

  void refuseIfAbandoned() {
    if (abandoned) {
      throw new AlreadyClosedException("the write was rolled back");
    }
  }

  void checkLock() throws IOException {
    lock.ensureValid();
  }

  @Override
  public Lock obtainLock(String name) throws IOException {
    Lock held = in.obtainLock(name);
    lock =
        new Lock() {
          @Override
          public void ensureValid() throws IOException {
            try {
              held.ensureValid();
            } catch (IOException | AlreadyClosedException e) {
              // Without its cause, which would read as a damaged or closed index.
              throw new IOException(name + " was deleted or changed during the write");
            }
          }

          @Override
          public void close() throws IOException {
            held.close();
          }
        };
    return lock;
  }

  @Override
  public IndexOutput createOutput(String name, IOContext context) throws IOException {
    refuseIfAbandoned();
    return noted(merges.output(name, () -> in.createOutput(name, context), this));
  }

  @Override
  public IndexOutput createTempOutput(String prefix, String suffix, IOContext context)
      throws IOException {
    refuseIfAbandoned();
    return noted(merges.output(prefix, () -> in.createTempOutput(prefix, suffix, context), this));
  }

  private IndexOutput noted(IndexOutput output) {
    created.add(output.getName());
    return output;
  }

  @Override
  public void sync(Collection<String> names) throws IOException {
    List<String> fresh = names.stream().filter(name -> !durable.contains(name)).toList();
    in.sync(fresh);
    durable.addAll(fresh);
  }

  @Override
  public void rename(String source, String dest) throws IOException {
    refuseIfAbandoned();
    in.rename(source, dest);
    durable.remove(source);
    created.remove(source);
    created.add(dest);
    undecided = dest;
  }

  @Override
  public void syncMetaData() throws IOException {
    in.syncMetaData();
    if (undecided != null) {
      published = undecided;
      undecided = null;
    }
  }

  @Override
  public void deleteFile(String name) throws IOException {
    if (name.equals(undecided)) {
      in.deleteFile(name);
      if (!in.getPendingDeletions().contains(name)) {
        undecided = null;
      }
    } else if (undecided == null) {
      // A commit file that could not be taken back still needs the files that it names.
      boolean known = created.remove(name) | durable.remove(name);
      if (known || files.isLucenes(name)) {
        in.deleteFile(name);
      }
    }
  }
}
