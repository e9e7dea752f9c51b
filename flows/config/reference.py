"""The page that lists every setting: `python -m flows.config.reference > docs/config.md`."""

import json
from collections.abc import Iterator
from typing import get_args

from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from flows.config.base import Section
from flows.config.root import Config

_INTRODUCTION = """\
# Config

One TOML file, checked before any work; `mlstm init` writes one to start from. An unknown key is an
error. Paths in the file start at its folder, and paths in `--set` at the current one. No setting
is a secret: those come from the environment ([running](running.md#environment)).
"""


def reference() -> str:
    return "\n".join([_INTRODUCTION, *_describe(Config, "")])


def _describe(section: type[Section], prefix: str) -> Iterator[str]:
    fields = section.model_fields
    nested = {name: inner for name, field in fields.items() if (inner := _section_of(field))}
    yield "| key | default | meaning |\n|---|---|---|"
    for name, field in fields.items():
        if name not in nested or field.description:
            meaning = (field.description or "").replace("|", "\\|")
            yield f"| `{name}` | {_default(field)} | {meaning} |"
    for name, inner in nested.items():
        default = fields[name].default
        header = f"[[{prefix}{name}]]" if default == () else f"[{prefix}{name}]"
        yield f"\n## `{header}`\n"
        if default is None:
            yield "Off unless the section is present.\n"
        yield from _describe(inner, f"{prefix}{name}.")


def _section_of(field: FieldInfo) -> type[Section] | None:
    kinds = (field.annotation, *get_args(field.annotation))
    return next((k for k in kinds if isinstance(k, type) and issubclass(k, Section)), None)


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    default = to_jsonable_python(field.get_default(call_default_factory=True))
    return "" if default in (None, [], {}) else f"`{json.dumps(default, ensure_ascii=False)}`"


if __name__ == "__main__":
    print(reference())
