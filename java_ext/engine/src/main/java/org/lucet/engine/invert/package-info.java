/**
 * Turns text into postings, in place of the part of Lucene's indexing chain that does so.
 *
 * <p>For each token, Lucene runs a chain of filters, probes a hash and appends to two streams of
 * that term, which costs several cache misses in a row. Here a word costs one probe and one append
 * to a single log, and the log is sorted by term when the segment is written.
 *
 * <p>Lucene's writer still numbers, sorts, deletes and flushes the documents. For a text field it
 * is given one marker token: the term names a {@link org.lucet.engine.invert.TextBuffer}, and the
 * position is the document's number in it. At a flush the marker's postings are swapped for the
 * true ones, which Lucene's own codec writes. No marker reaches a file, and the segment holds what
 * Lucene alone would have put there.
 */
package org.lucet.engine.invert;
