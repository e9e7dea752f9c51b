"""MeCab's own C interface, in the library that fugashi brings.

Both Python bindings hold the GIL while MeCab parses, and make an object or a line of each
morpheme. Called directly, it runs on several threads at once.
"""

import csv
import ctypes
import os
import re
import weakref
from collections.abc import Iterable, Sequence
from ctypes import POINTER, c_char_p, c_int, c_int64, c_size_t, c_void_p
from typing import Any, NamedTuple

import fugashi.fugashi
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from preprocessing.errors import InputError
from preprocessing.text.mecab.compiler import BASE_FORM
from preprocessing.text.mecab.nodes import ADDRESS_BYTES, read_nodes

# A long text is parsed in pieces: MeCab's costs overflow on a huge one, and its time is
# quadratic in a run of one script.
MAX_PIECE_CHARACTERS = 4000
_PIECE = re.compile(
    rf".{{1,{MAX_PIECE_CHARACTERS}}}(?:\Z|(?<=[。\n]))|.{{{MAX_PIECE_CHARACTERS}}}", re.DOTALL
)

_library = ctypes.CDLL(fugashi.fugashi.__file__)


def _function(name: str, result: Any, *arguments: Any) -> Any:
    return ctypes.CFUNCTYPE(result, *arguments)((name, _library))


_new_model = _function("mecab_model_new", c_void_p, c_int, POINTER(c_char_p))
_destroy_model = _function("mecab_model_destroy", None, c_void_p)
_new_tagger = _function("mecab_model_new_tagger", c_void_p, c_void_p)
_destroy_tagger = _function("mecab_destroy", None, c_void_p)
# Compiled code holds addresses as integers.
_parse = _function("mecab_sparse_tonode2", c_int64, c_int64, c_int64, c_size_t)


class Morpheme(NamedTuple):
    """An unknown word's classes are only MeCab's guess, and its base form is its surface."""

    classes: tuple[str, ...]
    base: str
    known: bool


class Model:
    """Loaded dictionaries, which threads may share. `arguments` are those of the mecab program."""

    def __init__(self, arguments: Sequence[str]) -> None:
        argv = [os.fsencode(argument) for argument in ("mecab", *arguments)]
        self._model = _new_model(len(argv), (c_char_p * len(argv))(*argv))
        if not self._model:
            raise OSError("MeCab could not load its dictionaries")
        # At exit, another thread may still be parsing.
        weakref.finalize(self, _destroy_model, self._model).atexit = False

    def parse(self, texts: Iterable[str]) -> pa.Array:
        """For each cleaned text, a list with a key for each morpheme."""
        parts = list(map(pieces, texts))
        # Whatever length it is given, MeCab reads on after trailing blanks until it meets a NUL.
        ended = [piece.encode() + b"\0" for some in parts for piece in some]
        utf8 = np.frombuffer(b"".join(ended), np.uint8)
        tagger = _new_tagger(self._model)
        try:
            keys, key_bounds, piece_bounds = read_nodes(_parse, tagger, utf8, _bounds(ended))
        except OSError:
            raise InputError(
                "MeCab failed on a text. Check the dictionaries in the config."
            ) from None
        finally:
            _destroy_tagger(tagger)
        buffers = [None, pa.py_buffer(key_bounds), pa.py_buffer(keys)]
        items = pa.Array.from_buffers(pa.large_binary(), len(key_bounds) - 1, buffers)
        return pa.LargeListArray.from_arrays(piece_bounds[_bounds(parts)], items)

    def morpheme(self, key: bytes) -> Morpheme:
        """A key holds an address, so it must come from this model."""
        text = ctypes.string_at(int.from_bytes(key[:ADDRESS_BYTES], "little")).decode()
        # A feature that holds a comma is quoted.
        features = next(csv.reader([text])) if '"' in text else text.split(",")
        surface = key[ADDRESS_BYTES:].decode()
        return Morpheme(tuple(features[:4]), surface or features[BASE_FORM], not surface)


def pieces(text: str) -> list[str]:
    """The text in parts that MeCab can take, cut at the ends of sentences where there are any."""
    return [text] if 0 < len(text) <= MAX_PIECE_CHARACTERS else _PIECE.findall(text)


def _bounds(parts: Sequence[Sequence[object]]) -> NDArray[np.int64]:
    return np.cumsum([0, *map(len, parts)], dtype=np.int64)
