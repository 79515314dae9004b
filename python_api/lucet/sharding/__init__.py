"""Reads several shards as one index, over any transport."""
