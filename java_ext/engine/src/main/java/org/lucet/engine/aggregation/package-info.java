/**
 * Aggregations, computed a level at a time and a column at a time.
 *
 * <p>Each aggregation is a function of {@code Documents}: batches of documents, each paired with
 * the parent bucket that <em>owns</em> it. It reads them as often as it needs, gathers one state
 * for each owner over all segments, and answers with columns that have an entry for each owner. A
 * bucket aggregation first counts, then chooses its buckets, and only then hands their members to
 * its children, so no work or memory goes to a bucket that is not returned.
 *
 * <p>Every state is one that the order of the documents cannot change. Over several shards, each
 * runs the same plan, and {@code Exchange} adds up their states wherever a bucket is chosen or a
 * figure is given. What is exchanged, and when, follows only from the plan and from what has been
 * exchanged before, never from one shard's documents. Nothing here is shared between threads.
 */
package org.lucet.engine.aggregation;
