package org.lucet.engine;

import java.io.IOException;
import java.util.List;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.lucene.analysis.standard.StandardAnalyzer;
import org.apache.lucene.codecs.Codec;
import org.apache.lucene.store.MMapDirectory;
import org.lucet.engine.analysis.Tokens;
import org.lucet.engine.wire.Wire;

/** A process's first steps. Python pays for each Java class that it touches, so they are here. */
public final class Boot {
  // A logger forgets its level unless someone keeps it.
  private static final Logger LUCENE = Logger.getLogger("org.apache.lucene");

  private static volatile Thread preloading;

  private Boot() {}

  public static void quietenLucene() {
    if (LUCENE.getLevel() == null) {
      LUCENE.setLevel(Level.WARNING);
    }
  }

  /** Initialises, on another thread, the slowest of the classes that opening an index takes. */
  public static void preload() {
    preloading = Thread.ofPlatform().daemon().name("lucet-boot").start(Boot::initialise);
  }

  /** Two threads that initialise the same classes in different orders can deadlock. */
  public static void awaitPreload() throws InterruptedException {
    if (preloading != null) {
      preloading.join();
    }
  }

  private static void initialise() {
    try {
      MMapDirectory.supportsMadvise();
      Codec.getDefault();
      Wire.decode(Wire.encode(List.of("")));
      Tokens.forEach(new StandardAnalyzer(), "", token -> {});
    } catch (IOException | RuntimeException | Error e) {
      // The first true use meets it again, and reports it.
    }
  }
}
