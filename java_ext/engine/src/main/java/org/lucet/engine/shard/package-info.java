/**
 * Makes a read over several shards equal that of one index.
 *
 * <p>Every shard runs the same plan through the same code, in lockstep. Where that code makes a cut
 * or needs a total, it gathers every shard's state through {@link org.lucet.engine.shard.Shards},
 * and so all shards take the same decision. Its thread parks meanwhile, while a driver in Python
 * carries the states between the shards as opaque bytes.
 *
 * <p>Whether and when a shard gathers may depend on the plan and on what it has gathered, but never
 * on its own documents. Shards that fall out of step fail.
 */
package org.lucet.engine.shard;
