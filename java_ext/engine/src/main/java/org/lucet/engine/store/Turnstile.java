package org.lucet.engine.store;

import java.io.Closeable;
import java.io.IOException;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.Lock;
import org.apache.lucene.store.LockObtainFailedException;
import org.apache.lucene.util.IOUtils;

/**
 * A second lock, which a writer holds while it waits for the write lock. It tells the holder that
 * someone waits, and keeps the holder from taking the write lock straight back. One thread uses it.
 */
final class Turnstile implements Closeable {
  private static final String NAME = "turn.lock";

  private final Folder folder;
  private final Directory directory;
  private Lock lock;

  Turnstile(Folder folder, Directory directory) {
    this.folder = folder;
    this.directory = directory;
  }

  /**
   * Whether no other writer waits. Only one that must wait creates the lock's file, as a new file
   * would get in the way of whoever is deleting the folder.
   */
  boolean isClear() throws IOException {
    return !folder.has(NAME) || tryEnter();
  }

  boolean tryEnter() throws IOException {
    try {
      if (lock == null) {
        lock = directory.obtainLock(NAME);
      }
      return true;
    } catch (LockObtainFailedException taken) {
      return false;
    }
  }

  @Override
  public void close() {
    IOUtils.closeWhileHandlingException(lock);
  }
}
