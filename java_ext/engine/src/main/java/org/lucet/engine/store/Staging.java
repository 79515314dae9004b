package org.lucet.engine.store;

import java.io.IOException;
import java.util.Set;
import org.apache.lucene.index.IndexFileNames;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.FlushInfo;
import org.apache.lucene.store.IOContext;
import org.apache.lucene.store.IndexOutput;
import org.apache.lucene.store.NRTCachingDirectory;

/**
 * Keeps the parts of a small segment in memory. Lucene writes some twenty files, copies them into a
 * compound one and deletes them. Any that it syncs instead goes to the disk then. Thread-safe.
 */
final class Staging extends NRTCachingDirectory {
  private static final double MAX_SEGMENT_MB = 2;
  private static final double MAX_TOTAL_MB = 8;
  private static final IOContext SMALL = IOContext.flush(new FlushInfo(0, 0));

  /** These stay, so a full disk must stop the flush or merge that writes them. */
  private static final Set<String> KEPT = Set.of("cfs", "cfe", "si", "liv");

  /** Lucene gives no size for these. They describe fields, or hold stored ones: we have none. */
  private static final Set<String> ALWAYS_SMALL = Set.of("fnm", "fdt", "fdm", "fdx");

  Staging(Directory in) {
    super(in, MAX_SEGMENT_MB, MAX_TOTAL_MB);
  }

  @Override
  protected boolean doCacheWrite(String name, IOContext context) {
    String extension = String.valueOf(IndexFileNames.getExtension(name));
    return !KEPT.contains(extension)
        && super.doCacheWrite(name, ALWAYS_SMALL.contains(extension) ? SMALL : context);
  }

  @Override
  public IndexOutput createTempOutput(String prefix, String suffix, IOContext context)
      throws IOException {
    return super.createTempOutput(prefix, suffix, suffix.contains("FieldsIndex") ? SMALL : context);
  }
}
