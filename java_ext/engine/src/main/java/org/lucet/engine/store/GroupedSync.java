package org.lucet.engine.store;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.lucene.index.IndexFileNames;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.FilterDirectory;
import org.apache.lucene.util.IORunnable;
import org.apache.lucene.util.IOUtils;
import org.lucet.engine.control.Workers;

/**
 * Waits for the disk twice in a commit. Lucene syncs the folder, the pending commit file and each
 * new file in turn, renames the commit file, and syncs the folder again. Nothing counts until that
 * rename, so here all that precedes it is synced at once. Lucene runs one commit at a time.
 */
final class GroupedSync extends FilterDirectory {
  private static final int MAX_THREADS = 8;

  private volatile String unsyncedCommit;
  private volatile boolean renamed;

  GroupedSync(Directory in) {
    super(in);
  }

  @Override
  public void sync(Collection<String> names) throws IOException {
    List<String> files = new ArrayList<>(names);
    if (files.size() == 1 && files.getFirst().startsWith(IndexFileNames.PENDING_SEGMENTS)) {
      unsyncedCommit = files.getFirst();
      return;
    }
    if (unsyncedCommit != null) {
      files.add(unsyncedCommit);
    }
    Queue<IORunnable> syncs = new ConcurrentLinkedQueue<>();
    files.forEach(name -> syncs.add(() -> in.sync(List.of(name))));
    syncs.add(in::syncMetaData);
    runTogether(syncs);
    unsyncedCommit = null;
  }

  private static void runTogether(Queue<IORunnable> steps) throws IOException {
    IORunnable drain =
        () -> {
          for (IORunnable step; (step = steps.poll()) != null; ) {
            step.run();
          }
        };
    CompletableFuture<?>[] helpers =
        new CompletableFuture<?>[Math.min(steps.size(), MAX_THREADS) - 1];
    for (int i = 0; i < helpers.length; i++) {
      helpers[i] = Workers.start(drain);
    }
    CompletableFuture<Throwable> failure = CompletableFuture.allOf(helpers).handle((x, e) -> e);
    try {
      drain.run();
    } finally {
      failure.join();
    }
    if (failure.join() instanceof CompletionException e) {
      Throwable cause = e.getCause();
      throw IOUtils.rethrowAlways(cause instanceof UncheckedIOException io ? io.getCause() : cause);
    }
  }

  @Override
  public void deleteFile(String name) throws IOException {
    if (name.equals(unsyncedCommit)) {
      unsyncedCommit = null;
    }
    in.deleteFile(name);
  }

  @Override
  public void rename(String source, String dest) throws IOException {
    if (unsyncedCommit != null) {
      sync(List.of());
    }
    in.rename(source, dest);
    renamed = true;
  }

  /** Before the rename, {@link #sync} does this. */
  @Override
  public void syncMetaData() throws IOException {
    if (renamed) {
      in.syncMetaData();
      renamed = false;
    }
  }
}
