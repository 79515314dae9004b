"""Real English sentences as 384-dimension embeddings. The first run takes several minutes."""

import functools
import hashlib
import re

import numpy as np
from numpy.typing import NDArray

from benchmarks.corpora import real_texts
from benchmarks.settings import SEED, cached
from lucet import embeddings

DIMENSIONS = 384

_SENTENCE = re.compile(r"\b[A-Z][a-z]* [A-Za-z ,;-]{20,110}[.!?]")
_CHUNK = 5000


def embedded_sentences(count: int) -> NDArray[np.float32]:
    """Unit vectors of `count` distinct sentences, in random order."""
    sentences = sorted({each for text in real_texts() for each in _SENTENCE.findall(text)})
    shuffled = [sentences[i] for i in np.random.default_rng(SEED).permutation(len(sentences))]
    chunks = [shuffled[start : start + _CHUNK] for start in range(0, count, _CHUNK)]
    content = b"".join(cached(_name(each), functools.partial(_embed, each)) for each in chunks)
    return np.frombuffer(content, np.float32).reshape(-1, DIMENSIONS)[:count].copy()


def _name(sentences: list[str]) -> str:
    recipe = "\n".join([embeddings.DEFAULT_MODEL, *sentences])
    return f"sentences-{hashlib.sha256(recipe.encode()).hexdigest()[:12]}"


def _embed(sentences: list[str]) -> bytes:
    return np.stack(embeddings.load(embeddings.DEFAULT_MODEL).documents(sentences)).tobytes()
