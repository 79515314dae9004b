package org.lucet.engine.store;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.IndexWriterConfig.OpenMode;
import org.apache.lucene.index.SegmentInfos;
import org.apache.lucene.util.IOUtils;
import org.lucet.engine.control.Deadline;
import org.lucet.engine.control.Failure;
import org.lucet.engine.control.Workers;
import org.lucet.engine.invert.Inverter;

/**
 * One Lucene writer, from taking the write lock to giving it up. Whatever can take long runs on a
 * worker, so that the caller's deadline can end the wait. {@link Writer} ends it.
 */
public final class Session {
  private final MergeBudget budget;
  private final Merges merges;
  private final IndexDirectory files;
  private final Inverter inverter;
  private final IndexWriter lucene;
  private final Runnable onCommit;
  private final WrittenIds written = new WrittenIds();
  private final boolean beganEmpty;
  private boolean refreshed;

  Session(OwnFiles directory, IndexWriterConfig config, MergeBudget budget, Runnable onCommit)
      throws IOException {
    this.budget = budget;
    this.onCommit = onCommit;
    this.merges = new Merges(budget);
    this.files = new IndexDirectory(directory, merges);
    this.inverter = new Inverter(config);
    this.lucene = new IndexWriter(files, config.setMergePolicy(budget).setMergeScheduler(merges));
    try {
      beganEmpty = lucene.getDocStats().maxDoc == 0;
      if (config.getOpenMode() == OpenMode.APPEND || DirectoryReader.indexExists(files)) {
        SegmentInfos commit = SegmentInfos.readLatestCommit(files);
        files.markDurable(commit.files(true));
        budget.observe(commit);
      }
    } catch (IOException | RuntimeException | Error e) {
      IOUtils.closeWhileHandlingException(lucene::rollback);
      throw e;
    }
  }

  public IndexWriter lucene() {
    return lucene;
  }

  public Inverter inverter() {
    return inverter;
  }

  /** Whoever adds a document notes its id here. */
  public WrittenIds written() {
    return written;
  }

  /** If so, every id in the index is among the {@link #written} ones. */
  public boolean beganEmpty() {
    return beganEmpty;
  }

  /**
   * A commit that has every document but for some {@link #written} ones. The caller closes it. It
   * is seldom the newest, as opening each new segment would cost as much as writing it did.
   */
  public Snapshot earlier(Commits commits) throws IOException {
    if (!refreshed) {
      commits.refresh();
      refreshed = true;
    }
    return commits.acquire();
  }

  /** The catalog of the newest commit; empty before the first. */
  public Map<String, String> catalog() {
    Map<String, String> catalog = new HashMap<>();
    lucene.getLiveCommitData().forEach(entry -> catalog.put(entry.getKey(), entry.getValue()));
    return catalog;
  }

  /** Merges everything into one segment. */
  public void optimize(Deadline deadline) throws IOException {
    deadline.await(Workers.start(() -> lucene.forceMerge(1)));
    merges.checkForced();
  }

  /**
   * Makes the pending changes durable, with a new catalog unless that is null. It returns if they
   * are, and after an error the caller rolls back.
   */
  public void commit(Map<String, String> catalog, Deadline deadline) throws IOException {
    if (budget.isCrowded()) {
      // Processes that write and leave would otherwise abort the same merges for ever.
      lucene.maybeMerge();
      deadline.await(() -> !budget.isCrowded() || !isMerging(), Long.MAX_VALUE);
    }
    if (catalog != null) {
      lucene.setLiveCommitData(catalog.entrySet());
    }
    deadline.await(Workers.start(lucene::prepareCommit));
    String before = files.published();
    try {
      lucene.commit();
    } catch (IOException | RuntimeException | Error e) {
      if (files.hasUndecidedCommit()) {
        throw new Failure(
            Failure.Kind.STORAGE,
            "the disk failed while committing, and again while undoing that, so the write is"
                + " either all there or not at all: "
                + e.getMessage());
      }
      // Lucene also throws for what follows a commit, such as deleting the one before.
      if (Objects.equals(before, files.published())) {
        throw e;
      }
    } finally {
      onCommit.run();
    }
  }

  boolean isUsable() {
    try {
      files.checkLock();
      return isSound();
    } catch (IOException lockLost) {
      return false;
    }
  }

  private boolean isSound() {
    return lucene.isOpen() && lucene.getTragicException() == null;
  }

  boolean isMerging() {
    // The set holds the segments of pending merges too, and is guarded by the writer.
    synchronized (lucene) {
      return isSound() && !lucene.getMergingSegments().isEmpty();
    }
  }

  /** Aborts the running merges and commits those that have ended. No write may be pending. */
  void keepMerges() {
    merges.stop();
    try {
      if (isSound() && lucene.hasUncommittedChanges()) {
        lucene.commit();
        onCommit.run();
      }
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
      // Every write is already durable. The next writer merges again.
    }
  }

  /** Returns at once. From then on nothing is committed, and work in progress ends soon. */
  void abandon() {
    merges.stop();
    files.abandon();
  }

  /** Frees the lock. False if Lucene left the files of its unfinished work behind. */
  boolean rollback() {
    abandon();
    try {
      lucene.rollback();
      return lucene.getTragicException() == null;
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
      return false;
    }
  }
}
