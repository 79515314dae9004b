package org.lucet.engine.store;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;
import org.apache.lucene.util.Constants;
import org.apache.lucene.util.IOUtils;
import org.lucet.engine.control.Failure;

/** The place of an open index: a folder that must stay the same one, or memory. Thread-safe. */
final class Folder implements Closeable {
  private final Path path;
  private final Object identity;

  // While a folder is open, no other can be given its inode.
  private final FileChannel pin;

  /** A null path is memory. */
  Folder(Path path) throws IOException {
    this.path = path;
    this.identity = path == null ? null : identity(path);
    this.pin = path == null || Constants.WINDOWS ? null : FileChannel.open(path);
  }

  private static Object identity(Path path) throws IOException {
    return Files.readAttributes(path, BasicFileAttributes.class).fileKey();
  }

  /** Equal for the stores of one process that share a folder. */
  Object key() {
    return path == null ? this : path;
  }

  boolean has(String file) {
    return path != null && Files.exists(path.resolve(file));
  }

  void checkUnmoved() throws IOException {
    try {
      if (path != null && !Objects.equals(identity, identity(path))) {
        throw refusal("was replaced while the index was open; open it again");
      }
    } catch (NoSuchFileException e) {
      throw refusal("was deleted or moved while the index was open");
    }
  }

  void checkWritable() throws IOException {
    checkUnmoved();
    if (path != null && !Files.isWritable(path)) {
      throw refusal("is read-only, so the index can only be searched");
    }
  }

  private Failure refusal(String reason) {
    return new Failure(Failure.Kind.STORAGE, "the folder " + path + " " + reason);
  }

  long usableBytes() {
    // A file system that cannot tell says that it has no size at all.
    return path == null || path.toFile().getTotalSpace() == 0
        ? Long.MAX_VALUE
        : path.toFile().getUsableSpace();
  }

  /** Makes the folder's own name durable. */
  void syncEntry() throws IOException {
    if (path != null) {
      syncEntry(path);
    }
  }

  static void syncEntry(Path path) throws IOException {
    Path parent = path.getParent();
    if (parent != null && Files.isReadable(parent)) {
      IOUtils.fsync(parent, true);
    }
  }

  @Override
  public void close() throws IOException {
    IOUtils.close(pin);
  }
}
