"""Encoders and tokenizers from the hub, a folder or a model file."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from logging import ERROR
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.initialization import no_init_weights
from transformers.utils import logging

from geoloc_rs.io.atomic import StrPath

# What these two offer depends on the checkpoint, so no static type describes them.
Encoder = Any
Tokenizer = Any

_BERT_FAMILY = ("bert", "camembert", "roberta", "xlm-roberta")
_LOADING: dict[str, Any] = {"trust_remote_code": False}
# Naming the attention ourselves keeps a config from naming a kernel to download and run.
_BUILDING: dict[str, Any] = _LOADING | {"dtype": torch.float32, "attn_implementation": None}


def load(model: StrPath, layers: int | None) -> tuple[Encoder, Tokenizer]:
    """A hub name's or folder's encoder, cut to its first `layers`, and its tokenizer."""
    with _quiet():
        try:
            config = AutoConfig.from_pretrained(model, **_LOADING)
        except (OSError, ValueError) as error:
            raise OSError(
                f"cannot load the encoder {str(model)!r}; give a Hugging Face name that this "
                f"machine can reach, or a folder made by save_pretrained ({error})"
            ) from error
        if config.is_encoder_decoder:
            raise ValueError(f"{model} is an encoder-decoder; choose an encoder such as BERT")
        if layers is not None:
            if layers > config.num_hidden_layers:
                raise ValueError(f"{model} has {config.num_hidden_layers} layers, not {layers}")
            config.num_hidden_layers = layers
            if kinds := getattr(config, "layer_types", None):
                config.layer_types = kinds[:layers]
        encoder, report = AutoModel.from_pretrained(
            model, config=config, output_loading_info=True, **_BUILDING
        )
        if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
            raise ValueError(f"{model} lacks weights such as {missing[0]}; download it again")
        return encoder, AutoTokenizer.from_pretrained(model, **_LOADING)


def pack(encoder: Encoder, tokenizer: Tokenizer) -> dict[str, bytes]:
    """The files that describe both, without weights."""
    with TemporaryDirectory() as folder:
        encoder.config.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        return {file.name: file.read_bytes() for file in Path(folder).iterdir() if file.is_file()}


def unpack(files: Mapping[str, bytes]) -> tuple[Encoder, Tokenizer]:
    """The inverse of `pack`; the encoder still needs its weights."""
    with TemporaryDirectory() as folder, _quiet():
        for name, content in files.items():
            Path(folder, Path(name).name).write_bytes(content)
        config = AutoConfig.from_pretrained(folder, **_LOADING)
        with no_init_weights():
            encoder = AutoModel.from_config(config, **_BUILDING)
        return encoder, AutoTokenizer.from_pretrained(folder, **_LOADING)


def is_bert(encoder: Encoder) -> bool:
    """Whether the encoder has BERT's layers and pooler."""
    return encoder.config.model_type in _BERT_FAMILY and not encoder.config.is_decoder


def longest_input(encoder: Encoder, tokenizer: Tokenizer) -> int:
    """The most tokens that the encoder has positions for."""
    # RoBERTa and its kin number positions from just after the padding token's id.
    skipped = getattr(getattr(encoder, "embeddings", None), "padding_idx", -1) + 1
    positions = getattr(encoder.config, "max_position_embeddings", None)
    return int(positions - skipped if positions else tokenizer.model_max_length)


@contextmanager
def _quiet() -> Iterator[None]:
    """Hide the library's bars, and its table of the weights that we leave out on purpose."""
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity(ERROR)
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
