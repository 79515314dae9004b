package org.lucet.engine;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.lucene.analysis.standard.StandardAnalyzer;
import org.lucet.engine.analysis.Tokens;
import org.lucet.engine.control.Deadline;
import org.lucet.engine.store.Store;
import org.lucet.engine.wire.Wire;

/** A process's first steps. Python pays for each Java class that it touches, so they are here. */
public final class Boot {
  // A logger forgets its level unless someone keeps it.
  private static final Logger LUCENE = Logger.getLogger("org.apache.lucene");

  private static volatile Thread rehearsal;

  private Boot() {}

  public static void quietenLucene() {
    if (LUCENE.getLevel() == null) {
      LUCENE.setLevel(Level.WARNING);
    }
  }

  /** Opens and closes an index on another thread, to load the classes that this takes. */
  public static void rehearseOpening(String folder) {
    rehearsal = Thread.ofPlatform().daemon().name("lucet-boot").start(new Opening(folder));
  }

  /** Two threads that initialise the same classes in different orders can deadlock. */
  public static void awaitRehearsal() throws InterruptedException {
    if (rehearsal != null) {
      rehearsal.join();
    }
  }

  private record Opening(String folder) implements Runnable {
    @Override
    public void run() {
      try {
        Wire.decode(Wire.encode(List.of(folder)));
        Store store = new Store(Path.of(folder));
        try {
          store.open();
        } finally {
          store.close(0, new Deadline(null));
        }
        Tokens.forEach(new StandardAnalyzer(), "", token -> {});
      } catch (IOException | RuntimeException | Error e) {
        // The true opening meets it again, and reports it.
      }
    }
  }
}
