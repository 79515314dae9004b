"""Text embedding models, run by FastEmbed on ONNX Runtime.

Only a model's ONNX graph, tokenizer and JSON settings are ever fetched or read, so neither a model
nor an index that names one can run code.
"""

import json
import os
import threading
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lucet.validation import BadValue

DEFAULT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"

# The repository with a model's ONNX export, where that is not the model's own.
_EXPORTS = {DEFAULT_MODEL: "Xenova/all-MiniLM-L6-v2"}
_GRAPHS = ("onnx/model.onnx", "model.onnx")
_NETWORK_FILES = [
    *_GRAPHS,
    *(f"{graph}_data" for graph in _GRAPHS),
    "config.json",
    "special_tokens_map.json",
    "tokenizer.json",
    "tokenizer_config.json",
]
_SETTINGS_FILES = [
    "1_Pooling/config.json",
    "config_sentence_transformers.json",
    "modules.json",
    "sentence_bert_config.json",
]
_STEPS = {"Transformer", "Pooling", "Normalize"}
_POOLINGS = {
    "mean_tokens": "MEAN",
    "mean": "MEAN",
    "cls_token": "CLS",
    "cls": "CLS",
    "lasttoken": "LAST_TOKEN",
}
# Far more than any token has, so that cutting a huge text here changes no vector.
_CHARACTERS_PER_TOKEN = 64

_models: dict[str, Model] = {}
_loading = threading.Lock()


class Model:
    """A loaded model. It gives unit vectors, and threads may share it."""

    def __init__(self, network: Path, settings: Path) -> None:
        from fastembed import TextEmbedding
        from fastembed.common.model_description import ModelSource, PoolingType

        graph = next((name for name in _GRAPHS if (network / name).is_file()), None)
        if graph is None:
            raise ValueError(f"it has no ONNX export ({' or '.join(_GRAPHS)})")
        steps = {step["type"].rpartition(".")[2] for step in _json(settings / "modules.json")}
        if steps - _STEPS:
            raise ValueError(f"its step {min(steps - _STEPS)} is not supported")
        # FastEmbed finds models in a registry of its own, by a name that must be new.
        key = f"lucet/{os.urandom(8).hex()}"
        pooling = PoolingType[_pooling(_json(settings / "1_Pooling/config.json"))]
        TextEmbedding.add_custom_model(key, pooling, True, ModelSource(hf=key), 0, graph)
        self._model = TextEmbedding(
            key,
            cache_dir=str(network),
            specific_model_path=str(network),
            threads=int(os.environ.get("OMP_NUM_THREADS", 0)) or None,
        )
        tokenizer = self._model.model.tokenizer  # type: ignore[attr-defined]
        if tokens := _json(settings / "sentence_bert_config.json").get("max_seq_length"):
            tokenizer.enable_truncation(max_length=tokens)
        self._characters = tokenizer.truncation["max_length"] * _CHARACTERS_PER_TOKEN
        prompts = _json(settings / "config_sentence_transformers.json").get("prompts") or {}
        self._query_prompt = prompts.get("query") or ""
        self._document_prompt = prompts.get("document") or prompts.get("passage") or ""

    def documents(self, texts: list[str]) -> list[NDArray[np.float32]]:
        # A batch is padded to its longest text, so texts of like length go together.
        distinct = sorted(dict.fromkeys(texts), key=len)
        vectors = dict(zip(distinct, self._embed(self._document_prompt, distinct), strict=True))
        return [vectors[text] for text in texts]

    def query(self, text: str) -> NDArray[np.float32]:
        return self._embed(self._query_prompt, [text])[0]

    def _embed(self, prompt: str, texts: list[str]) -> list[NDArray[np.float32]]:
        inputs = [
            (prompt + text[: self._characters]).encode(errors="replace").decode() for text in texts
        ]
        return [np.asarray(row, np.float32) for row in self._model.embed(inputs, batch_size=32)]


def load(name: str) -> Model:
    """The model in the folder `name`, or of that name on the Hugging Face Hub. Loaded once."""
    if name in _models:
        return _models[name]
    with _loading:
        if name not in _models:
            try:
                _models[name] = Model(*_folders(name))
            except ImportError as error:
                raise BadValue(
                    f'the model "{name}" needs: pip install "lucet[embed]" ({error})'
                ) from None
            except Exception as error:  # The hub, the tokenizer and the runtime share no base.
                reason = " ".join(str(error).split())[:400]
                raise BadValue(f'cannot load the model "{name}": {reason}') from error
        return _models[name]


def lasting_name(name: str) -> str:
    """A name that means the same in every working directory: a folder's is its absolute path."""
    return os.path.abspath(os.path.expanduser(name)) if name.startswith((".", "~")) else name


def _folders(name: str) -> tuple[Path, Path]:
    """Where the network is, and where its settings are."""
    if os.path.isabs(name):
        if not Path(name).is_dir():
            raise ValueError("there is no such folder")
        return Path(name), Path(name)
    if name in _EXPORTS:
        return _fetched(_EXPORTS[name], _NETWORK_FILES), _fetched(name, _SETTINGS_FILES)
    folder = _fetched(name, _NETWORK_FILES + _SETTINGS_FILES)
    return folder, folder


def _fetched(repository: str, files: list[str]) -> Path:
    """Asks the hub only once, so that searches work offline and the model stays the same."""
    import platformdirs
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils import disable_progress_bars, validate_repo_id  # type: ignore[attr-defined]

    validate_repo_id(repository)
    cache = os.environ.get("LUCET_CACHE") or platformdirs.user_cache_path("lucet")
    folder = Path(cache, "models", repository)
    complete = folder / ".complete"
    if not complete.exists():
        with disable_progress_bars():
            snapshot_download(repository, allow_patterns=files, local_dir=folder)
        complete.touch()
    return folder


def _json(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.is_file() else {}


def _pooling(config: dict[str, Any]) -> str:
    """Without settings it is the mean, as in Sentence Transformers."""
    prefix = "pooling_mode_"
    modes = [key.removeprefix(prefix) for key in config if key.startswith(prefix) and config[key]]
    mode = str(config.get("pooling_mode") or " and ".join(modes) or "mean")
    if mode not in _POOLINGS:
        raise ValueError(f"its pooling ({mode}) is not supported")
    return _POOLINGS[mode]
