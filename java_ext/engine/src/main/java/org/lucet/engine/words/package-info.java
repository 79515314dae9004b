/**
 * Runs the commonest queries, terms and exact phrases in one boolean, straight on the postings.
 *
 * <p>Hits and scores are Lucene's to the last bit, so {@link org.lucet.engine.words.Words} may
 * decline any query and leave it to Lucene. It is quicker for two reasons. Its term dictionaries
 * and postings are opened once and used again. And it takes one term at a time, rarest first, and
 * only looks the others up: a frequent term has a {@code Digest}, which answers such lookups from a
 * bit set and lists the term's best documents first, so the rest are seldom read.
 */
package org.lucet.engine.words;
