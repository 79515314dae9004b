package org.lucet.engine.invert;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.core.WhitespaceAnalyzer;
import org.apache.lucene.analysis.en.EnglishAnalyzer;
import org.apache.lucene.analysis.standard.StandardAnalyzer;
import org.apache.lucene.document.BinaryDocValuesField;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.NumericDocValuesField;
import org.apache.lucene.document.StringField;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.IndexableField;
import org.apache.lucene.index.MultiTerms;
import org.apache.lucene.index.NoMergePolicy;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.index.Term;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.search.Sort;
import org.apache.lucene.search.SortField;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.store.Directory;
import org.apache.lucene.tests.util.LuceneTestCase;
import org.apache.lucene.tests.util.TestUtil;
import org.apache.lucene.util.BytesRef;
import org.lucet.engine.analysis.Analyzers;
import org.lucet.view.ExactLengths;

/** Each test writes its documents with the inverter and with Lucene alone, and compares. */
public class InverterTest extends LuceneTestCase {
  private static final Map<String, Analyzer> ANALYZERS =
      Map.of(
          "standard", new StandardAnalyzer(),
          "stopping", new StandardAnalyzer(EnglishAnalyzer.ENGLISH_STOP_WORDS_SET),
          "english", new EnglishAnalyzer(),
          "other", new WhitespaceAnalyzer());

  private static final String[] PIECES =
      ("the|The|of|it's|JOHN'S|john’s|running|Runs|a|Z|0|42|3.14|1,000|_|__|.|:|,|;|'|\"|#|*|-| | "
              + "| | | |\n|\t|\0|é|É|ß|İ|\u0301|\u200d|\u00ad|\ufe0f|\u20e3|\u00a0|שלום|中文|カナ|한글|"
              + "ไทย|\u0e31|😀|🇫|🇷|\ud83c\udffd|twelveletter|thirteenlette|eightish")
          .split("\\|");

  private static IndexWriterConfig config(int gap) {
    Analyzer gaps =
        Analyzers.valueGaps(Map.of("standard", gap, "stopping", gap, "english", gap, "other", gap));
    return new IndexWriterConfig(gaps)
        .setCodec(TestUtil.getDefaultCodec())
        .setMergePolicy(NoMergePolicy.INSTANCE);
  }

  private void assertSameIndex(List<String[]> documents, Consumer<IndexWriterConfig> settings)
      throws IOException {
    int gap = random().nextBoolean() ? 0 : 100;
    IndexWriterConfig ourConfig = config(gap);
    IndexWriterConfig stockConfig = config(gap);
    settings.accept(ourConfig);
    settings.accept(stockConfig);
    Inverter inverter = new Inverter(ourConfig);
    try (Directory ours = new ByteBuffersDirectory();
        Directory stock = new ByteBuffersDirectory()) {
      try (IndexWriter ourWriter = new IndexWriter(ours, ourConfig);
          IndexWriter stockWriter = new IndexWriter(stock, stockConfig)) {
        for (String[] values : documents) {
          List<IndexableField> ourFields = new ArrayList<>();
          Term id = new Term("id", Integer.toString(random().nextInt(50 * documents.size())));
          ourFields.add(new StringField(id.field(), id.text(), Field.Store.NO));
          ourFields.add(new NumericDocValuesField("rank", random().nextInt()));
          List<IndexableField> stockFields = new ArrayList<>(ourFields);
          ANALYZERS.forEach((field, analyzer) -> {
            inverter.addText(ourFields, field, analyzer, values);
            ExactLengths.addText(stockFields, field, TextField.TYPE_NOT_STORED, analyzer, values);
          });
          ourWriter.updateDocument(id, ourFields);
          stockWriter.updateDocument(id, stockFields);
        }
      }
      try (DirectoryReader expected = DirectoryReader.open(stock);
          DirectoryReader actual = DirectoryReader.open(ours)) {
        assertReaderEquals("", expected, actual);
        for (String field : ANALYZERS.keySet()) {
          assertEquals(postings(expected, field), postings(actual, field));
        }
      }
    }
  }

  /** Every occurrence: {@link #assertReaderEquals} looks at only some terms. */
  private static List<String> postings(DirectoryReader reader, String field) throws IOException {
    List<String> found = new ArrayList<>();
    var terms = MultiTerms.getTerms(reader, field);
    var each = terms == null ? TermsEnum.EMPTY : terms.iterator();
    while (each.next() != null) {
      StringBuilder line = new StringBuilder(each.term().utf8ToString());
      var docs = each.postings(null, PostingsEnum.POSITIONS);
      while (docs.nextDoc() != PostingsEnum.NO_MORE_DOCS) {
        for (int i = docs.freq(); i > 0; i--) {
          line.append(' ').append(docs.docID()).append('@').append(docs.nextPosition());
        }
      }
      found.add(line.toString());
    }
    return found;
  }

  private static String anyText() {
    StringBuilder text = new StringBuilder();
    for (int i = random().nextInt(random().nextInt(100) == 0 ? 4000 : 30); i > 0; i--) {
      text.append(
          switch (random().nextInt(200)) {
            case 0 -> anyPiece().repeat(TestUtil.nextInt(random(), 250, 260));
            case 1, 2 -> TestUtil.randomUnicodeString(random(), 4);
            case 3, 4, 5, 6, 7, 8 -> TestUtil.randomSimpleString(random(), 16);
            default -> anyPiece();
          });
    }
    return text.toString();
  }

  private static String anyPiece() {
    // Mostly the ASCII ones, which come first.
    return PIECES[random().nextInt(random().nextInt(10) == 0 ? PIECES.length : 31)];
  }

  private static List<String[]> anyDocuments() {
    return Stream.generate(() ->
            Stream.generate(InverterTest::anyText)
                .limit(1 + random().nextInt(3))
                .toArray(String[]::new))
        .limit(atLeast(500))
        .toList();
  }

  public void testRandomText() throws IOException {
    assertSameIndex(anyDocuments(), config -> config.setMaxBufferedDocs(200));
  }

  public void testSortedIndex() throws IOException {
    Sort sort = new Sort(new SortField("rank", SortField.Type.LONG));
    assertSameIndex(anyDocuments(), config -> config.setIndexSort(sort));
  }

  public void testEveryAsciiCharacterBetweenEveryKindOfNeighbour() throws IOException {
    List<String[]> documents = new ArrayList<>();
    List<String> neighbours = List.of("", "k", "7", "_", "k.", ".7", " ");
    for (char c = 0; c < 128; c++) {
      for (String before : neighbours) {
        for (String after : neighbours) {
          documents.add(new String[] {before + c + after});
        }
      }
    }
    assertSameIndex(documents, config -> {});
  }

  public void testEveryShortRunOfLettersDigitsAndJoiners() throws IOException {
    List<String> texts = List.of("");
    for (int length = 0; length < 5; length++) {
      texts =
          texts.stream()
              .flatMap(text -> "S1_.:,'-".chars().mapToObj(c -> text + (char) c))
              .toList();
    }
    assertSameIndex(List.<String[]>of(texts.toArray(String[]::new)), config -> {});
  }

  public void testFieldWithoutAnyToken() throws IOException {
    assertSameIndex(List.of(new String[] {""}, new String[] {" ", "..."}), config -> {});
  }

  public void testPositionsPastLucenesLimitAreRefused() throws IOException {
    IndexWriterConfig config = config(1 << 30);
    List<IndexableField> document = new ArrayList<>();
    new Inverter(config).addText(document, "standard", ANALYZERS.get("standard"), "a", "b", "c");
    try (IndexWriter writer = new IndexWriter(new ByteBuffersDirectory(), config)) {
      var error = expectThrows(IllegalArgumentException.class, () -> writer.addDocument(document));
      assertTrue(error.getMessage().contains("positions"));
    }
  }

  public void testBuffersCountTowardsTheWritersMemory() throws IOException {
    IndexWriterConfig config = config(0).setRAMBufferSizeMB(1);
    Inverter inverter = new Inverter(config);
    try (IndexWriter writer = new IndexWriter(new ByteBuffersDirectory(), config)) {
      for (int i = 0; i < 2000; i++) {
        List<IndexableField> document = new ArrayList<>();
        inverter.addText(document, "standard", ANALYZERS.get("standard"), "a b ".repeat(100));
        document.add(new BinaryDocValuesField("source", new BytesRef(new byte[200])));
        writer.addDocument(document);
      }
      assertTrue(writer.numRamDocs() < 2000);
      writer.commit();
      assertEquals(1, config.getRAMBufferSizeMB(), 0);
    }
  }
}
