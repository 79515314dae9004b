package org.lucet.engine.vector;

import java.io.Closeable;
import java.io.IOException;
import java.util.Arrays;
import org.apache.lucene.codecs.CodecUtil;
import org.apache.lucene.codecs.lucene99.Lucene99HnswVectorsFormat;
import org.apache.lucene.codecs.lucene99.Lucene99HnswVectorsReader;
import org.apache.lucene.index.FieldInfo;
import org.apache.lucene.index.IndexFileNames;
import org.apache.lucene.index.SegmentWriteState;
import org.apache.lucene.store.IndexOutput;
import org.apache.lucene.util.IOUtils;
import org.apache.lucene.util.packed.DirectMonotonicWriter;
import org.apache.lucene.util.packed.PackedInts;
import org.apache.lucene.util.packed.PackedLongValues;

/**
 * Writes graphs as {@link Lucene99HnswVectorsFormat} lays them out. Lucene's own writer takes no
 * graph but the one that it builds.
 */
final class GraphFiles implements Closeable {
  private static final int BLOCK_SHIFT = 16;
  private static final int NO_MORE_FIELDS = -1;

  private final SegmentWriteState state;
  private final int maxConn;
  private IndexOutput meta;
  private IndexOutput index;

  GraphFiles(SegmentWriteState state, int maxConn) {
    this.state = state;
    this.maxConn = maxConn;
  }

  void start() throws IOException {
    meta = create("vem");
    writeHeader(meta, "Lucene99HnswVectorsFormatMeta");
    index = create("vex");
    writeHeader(index, "Lucene99HnswVectorsFormatIndex");
  }

  private IndexOutput create(String extension) throws IOException {
    String segment = state.segmentInfo.name;
    return state.directory.createOutput(
        IndexFileNames.segmentFileName(segment, state.segmentSuffix, extension), state.context);
  }

  private void writeHeader(IndexOutput file, String codec) throws IOException {
    int version = Lucene99HnswVectorsFormat.VERSION_GROUPVARINT;
    CodecUtil.writeIndexHeader(
        file, codec, version, state.segmentInfo.getId(), state.segmentSuffix);
  }

  /** A graph without levels tells Lucene to scan the field. */
  void write(FieldInfo field, Graph graph) throws IOException {
    long start = index.getFilePointer();
    int[][] levels = new int[graph.levels()][];
    PackedLongValues.Builder offsets = PackedLongValues.monotonicBuilder(PackedInts.FAST);
    for (int level = 0; level < levels.length; level++) {
      levels[level] = graph.nodes(level);
      for (int node : levels[level]) {
        offsets.add(index.getFilePointer() - start);
        int[] gaps = gaps(graph.of(level, node));
        index.writeVInt(gaps.length);
        index.writeGroupVInts(gaps, gaps.length);
      }
    }
    meta.writeInt(field.number);
    meta.writeInt(field.getVectorEncoding().ordinal());
    meta.writeInt(
        Lucene99HnswVectorsReader.SIMILARITY_FUNCTIONS.indexOf(
            field.getVectorSimilarityFunction()));
    meta.writeVLong(start);
    meta.writeVLong(index.getFilePointer() - start);
    meta.writeVInt(field.getVectorDimension());
    meta.writeInt(graph.size);
    meta.writeVInt(maxConn);
    meta.writeVInt(levels.length);
    for (int level = 1; level < levels.length; level++) {
      meta.writeVInt(levels[level].length);
      for (int gap : gaps(levels[level])) {
        meta.writeVInt(gap);
      }
    }
    if (levels.length > 0) {
      writeOffsets(offsets.build());
    }
  }

  private static int[] gaps(int[] nodes) {
    int[] gaps = nodes.clone();
    Arrays.sort(gaps);
    for (int i = gaps.length - 1; i > 0; i--) {
      gaps[i] -= gaps[i - 1];
    }
    return gaps;
  }

  private void writeOffsets(PackedLongValues offsets) throws IOException {
    long start = index.getFilePointer();
    meta.writeLong(start);
    meta.writeVInt(BLOCK_SHIFT);
    DirectMonotonicWriter writer =
        DirectMonotonicWriter.getInstance(meta, index, offsets.size(), BLOCK_SHIFT);
    for (PackedLongValues.Iterator each = offsets.iterator(); each.hasNext(); ) {
      writer.add(each.next());
    }
    writer.finish();
    meta.writeLong(index.getFilePointer() - start);
  }

  void finish() throws IOException {
    meta.writeInt(NO_MORE_FIELDS);
    CodecUtil.writeFooter(meta);
    CodecUtil.writeFooter(index);
  }

  @Override
  public void close() throws IOException {
    IOUtils.close(meta, index);
  }
}
