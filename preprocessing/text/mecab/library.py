"""MeCab's own C interface, in the library that fugashi brings.

Both Python bindings hold the GIL while MeCab parses, and decode all that it prints. Called
directly, it runs on several threads at once and hands its bytes straight to Arrow.
"""

import ctypes
import os
import weakref
from collections.abc import Iterable, Sequence
from ctypes import POINTER, c_char_p, c_int, c_size_t, c_void_p
from typing import Any

import fugashi.fugashi

from preprocessing.errors import InputError

_library = ctypes.CDLL(fugashi.fugashi.__file__)


def _function(name: str, result: Any, *arguments: Any) -> Any:
    return ctypes.CFUNCTYPE(result, *arguments)((name, _library))


_new_model = _function("mecab_model_new", c_void_p, c_int, POINTER(c_char_p))
_destroy_model = _function("mecab_model_destroy", None, c_void_p)
_new_tagger = _function("mecab_model_new_tagger", c_void_p, c_void_p)
_destroy_tagger = _function("mecab_destroy", None, c_void_p)
_parse = _function("mecab_sparse_tostr2", c_char_p, c_void_p, c_char_p, c_size_t)


class Model:
    """Loaded dictionaries, which threads may share. `arguments` are those of the mecab program."""

    def __init__(self, arguments: Sequence[str]) -> None:
        argv = [os.fsencode(argument) for argument in ("mecab", *arguments)]
        self._model = _new_model(len(argv), (c_char_p * len(argv))(*argv))
        if not self._model:
            raise OSError("MeCab could not load its dictionaries")
        # At exit, another thread may still be parsing.
        weakref.finalize(self, _destroy_model, self._model).atexit = False

    def parse(self, texts: Iterable[str]) -> list[bytes]:
        """What MeCab prints for each text."""
        tagger = _new_tagger(self._model)
        try:
            printed = [_parse(tagger, text, len(text)) for text in map(str.encode, texts)]
        finally:
            _destroy_tagger(tagger)
        if None in printed:
            raise InputError("MeCab failed on a text. Check the dictionaries in the config.")
        return printed
