/**
 * Builds and searches the graphs of float vectors, in Lucene's stock file format.
 *
 * <p>Both jobs wait on memory, so both compare 8-bit {@link org.lucet.engine.vector.Codes} in place
 * of the floats. Each code knows its own error. That tells a search which candidates to score in
 * full precision, and tells both jobs when the codes are too coarse for a neighbourhood.
 */
package org.lucet.engine.vector;
