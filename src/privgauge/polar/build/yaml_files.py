"""Reading YAML as people type it, with errors that name the file and the field."""

from pathlib import Path
from typing import Any, TypeVar

import msgspec
import yaml

from privgauge.errors import InputError
from privgauge.files import MEGABYTE, read_text, reading

T = TypeVar("T")

_DEEPEST = 20


class _TextLoader(yaml.BaseLoader):
    """Keeps every scalar as typed: `0042` is no octal number, and `NO` is no boolean."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping = super().construct_mapping(node, deep)
        seen = set()
        for key, _ in node.value:
            if key.value in seen:
                raise _refusal(f"{key.value!r} is given twice", key.start_mark)
            seen.add(key.value)
        return mapping

    def compose_node(self, parent: yaml.Node | None, index: yaml.Node | int | None) -> yaml.Node:
        event = self.peek_event()  # type: ignore[no-untyped-call]
        if self.flow_level + len(self.indents) > _DEEPEST:
            raise _refusal("nested too deeply", event.start_mark)
        node = super().compose_node(parent, index)
        # Aliases of lists can multiply a small file beyond any memory.
        if isinstance(event, yaml.AliasEvent) and not isinstance(node, yaml.ScalarNode):
            raise _refusal("an alias may repeat a text, not a list or a mapping", event.start_mark)
        return node


def _refusal(problem: str, mark: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=mark)


def read_yaml(path: Path) -> list[Any]:
    """The documents of a file, as text, lists and mappings."""
    with reading(path):
        try:
            return list(filter(None, yaml.load_all(read_text(path, MEGABYTE), _TextLoader)))
        except yaml.MarkedYAMLError as error:
            line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
            raise InputError(
                f"{path}: {line}{error.problem}. Indent with spaces, name each key once, and "
                "put a value in quotes if it holds a colon or starts with a symbol."
            ) from error
        except yaml.YAMLError as error:
            raise InputError(f"{path}: not YAML: {str(error).splitlines()[0]}.") from error


def as_record(content: Any, kind: type[T], place: str) -> T:
    """`place` names the file, and the part of it that `content` is."""
    try:
        return msgspec.convert(content, kind, strict=False)
    except msgspec.ValidationError as error:
        problem, _, field = str(error).partition(" - at `$.")
        where = f"{place}: {field.rstrip('`')}" if field else place
        raise InputError(f"{where}: {problem}.") from error


def read_data(name: str, kind: type[T]) -> T:
    """One of the package's own data files."""
    path = Path(__file__).parent / "data" / name
    return as_record(read_yaml(path)[0], kind, str(path))
