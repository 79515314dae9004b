package org.lucet.engine.query;

import java.io.IOException;
import java.util.List;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.custom.CustomAnalyzer;
import org.apache.lucene.analysis.en.EnglishAnalyzer;
import org.apache.lucene.analysis.standard.StandardAnalyzer;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.tests.util.LuceneTestCase;
import org.apache.lucene.util.QueryBuilder;

public class PlainFirstBuilderTest extends LuceneTestCase {
  private static final List<String> WORDS = List.of("the", "Wi-Fi", "socks", "of", "red|2", "!");

  public void testBuildsWhatLucenesBuilderDoes() throws IOException {
    List<Analyzer> analyzers =
        List.of(
            new StandardAnalyzer(),
            new EnglishAnalyzer(),
            filteredBy("wordDelimiterGraph", "catenateAll", "1"),
            filteredBy("keywordRepeat"),
            filteredBy("delimitedBoost"));
    for (int i = 0; i < 2000; i++) {
      Analyzer analyzer = analyzers.get(i % analyzers.size());
      String text =
          String.join(
              " ",
              random().ints(random().nextInt(5), 0, WORDS.size()).mapToObj(WORDS::get).toList());
      QueryBuilder stock = new QueryBuilder(analyzer);
      QueryBuilder ours = new PlainFirstBuilder(analyzer);
      assertEquals(
          stock.createPhraseQuery("f", text, i % 2), ours.createPhraseQuery("f", text, i % 2));
      Occur occur = random().nextBoolean() ? Occur.MUST : Occur.SHOULD;
      assertEquals(
          stock.createBooleanQuery("f", text, occur), ours.createBooleanQuery("f", text, occur));
    }
  }

  private static Analyzer filteredBy(String filter, String... options) throws IOException {
    return CustomAnalyzer.builder()
        .withTokenizer("whitespace")
        .addTokenFilter(filter, options)
        .build();
  }
}
