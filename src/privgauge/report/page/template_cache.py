"""Keeping compiled templates as Python keeps compiled modules, since every run writes a page."""

import sys
from contextlib import suppress
from importlib.util import cache_from_source
from pathlib import Path

import jinja2
from jinja2.bccache import Bucket

from privgauge.errors import PrivgaugeError
from privgauge.files import replacing


class TemplateCache(jinja2.BytecodeCache):
    """It holds code, so it lies with the package's bytecode, and is trusted no more than that.

    `settings` is the module that sets up the environment. Its options are compiled in too.
    """

    def __init__(self, settings: Path) -> None:
        self._folder = Path(cache_from_source(settings)).parent
        self._compiler = jinja2.__version__ + settings.read_text("utf-8")

    def get_cache_key(self, name: str, filename: str | None = None) -> str:
        return f"{name}.{sys.implementation.cache_tag}.cache"

    def get_source_checksum(self, source: str) -> str:
        return super().get_source_checksum(self._compiler + source)

    def load_bytecode(self, bucket: Bucket) -> None:
        # Jinja drops damaged code, but lets through whatever pickle makes of a damaged checksum.
        with suppress(Exception):
            bucket.bytecode_from_string((self._folder / bucket.key).read_bytes())

    def dump_bytecode(self, bucket: Bucket) -> None:
        if not sys.dont_write_bytecode:
            with (
                suppress(PrivgaugeError),
                replacing(self._folder / bucket.key, shared=True) as file,
            ):
                bucket.write_bytecode(file)
