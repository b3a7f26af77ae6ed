"""Gathers a core's sources, includes and data into one set of texts that work from any folder."""

import codecs
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from pathlib import Path, PurePosixPath

from squash_model import rtl
from squash_model.errors import SquashError

MAX_FILE_MEGABYTES = 256
_SOURCES, _HEADERS = (".v", ".sv"), (".vh", ".svh", ".inc", ".h")
_OURS = {"sq_harness.sv", "sq_core_stream.sv", "sq_dump.v", "sq_core.v", "sq_core.sv", "dut.vh", "core.vh"}
_OURS |= {"in.bin", "out.bin", "expected.bin", "marks.txt", "latency.txt", "data.json", "results.xml"}
_COMMENT = r"//[^\n]*|/\*.*?\*/"
_STRING = re.compile(rf'{_COMMENT}|(?P<include>`include\s*)?"(?P<name>(?:[^"\\\n]|\\.)*)"', re.DOTALL)


class Files:
    """`texts` has each file under the name that the tools will see. No line moves, so their messages hold."""

    def __init__(self, given: Sequence[Path], folders: Sequence[Path] = ()) -> None:
        self.texts: dict[str, str] = {}
        self.compiled: dict[Path, str] = {}  # the names of the files to compile
        self.headers: dict[Path, str] = {}  # and of those to include
        self.defines: list[str] = []  # from lists of files
        self._folders = [Path.cwd(), *map(_folder, folders)]
        files = list(self._listed(given))
        self._folders += dict.fromkeys(file.parent for file in files)
        for file in files:
            if file.suffix.lower() in (".vhd", ".vhdl"):
                raise SquashError(f"{file} is VHDL, and only Verilog and SystemVerilog can be scored")
            if file.suffix.lower() in (*_SOURCES, *_HEADERS) or "endmodule" in read_text(file):
                self._add(file, self.compiled)
            else:
                self.texts[file.name] = read_text(file)
        if not self.compiled:
            raise SquashError(f"there is no Verilog in {', '.join(map(str, given)) or 'an empty list'}")

    def in_order(self) -> list[str]:
        """The files to compile, each after those whose packages and macros it uses."""
        code = {
            name: re.sub(_COMMENT, "", self.texts[name], flags=re.DOTALL) for name in self.compiled.values()
        }
        gives = {name: set(re.findall(r"(?:`define|\bpackage)\s+(\w+)", text)) for name, text in code.items()}
        order: TopologicalSorter[str] = TopologicalSorter()
        for name, text in code.items():
            used = {"".join(found) for found in re.findall(r"`(?:ifn?def\s+)?(\w+)|\b(\w+)\s*::", text)}
            order.add(name, *(other for other in code if gives[other] & (used - gives[name])))
        with suppress(CycleError):
            return list(order.static_order())
        return list(code)

    def add_units(self, names: Iterable[str]) -> list[Path]:
        """Add the modules and packages that lie in files of their own names, here or in our library."""
        added, library = [], rtl.library()
        for name in sorted(names):
            file = self._find(f"{name}.v") or self._find(f"{name}.sv") or library.get(name)
            if file and file not in self.compiled:
                self._add(file, self.compiled)
                added.append(file)
        return added

    def add_data(self, name: str, reader: str) -> tuple[Path, str] | None:
        """Add what the file `reader` loads as `name`. Returns where it was, and its new name."""
        home = next(
            (f.parent for f, n in [*self.compiled.items(), *self.headers.items()] if n == reader), None
        )
        path = PurePosixPath(name.replace("\\", "/"))
        file = self._find(str(path), home) or self._find(path.name, home)
        if file is None:
            return None
        stays = str(path) == name and not path.is_absolute() and ".." not in path.parts and ":" not in name
        staged = name
        if not stays or name in _OURS or path.suffix in (*_SOURCES, ".vh"):
            staged = self._free(f"{path.stem}.mem")
            spellings = [f'"{text}"' for text in (name, name.replace("\\", "\\\\"))]
            for source in [*self.compiled.values(), *self.headers.values()]:
                for spelling in spellings:
                    self.texts[source] = self.texts[source].replace(spelling, f'"{staged}"')
        self.texts[staged] = read_text(file)
        return file, staged

    def _listed(self, given: Iterable[Path]) -> Iterable[Path]:
        """The files, with each .f list in place of its content."""
        for file in given:
            if not file.is_file():
                raise SquashError(
                    f"{file} is a folder: give its files" if file.is_dir() else f"{file} does not exist"
                )
            if file.suffix.lower() != ".f":
                yield file.resolve()
                continue
            for line in re.sub(r"(?m)(^|\s)(//|#).*", "", read_text(file)).splitlines():
                entry = line.strip().strip('"')
                if entry.startswith(("+incdir+", "-I")):
                    self._folders.append(
                        _beside(file, entry.removeprefix("+incdir+").removeprefix("-I").strip())
                    )
                elif entry.startswith("+define+"):
                    self.defines += entry.split("+")[2:]
                elif entry.startswith(("+", "-")) or entry.endswith(".f"):
                    raise SquashError(f"{file}: {entry!r} is not a source file, +incdir+ or +define+")
                elif entry:
                    yield from self._listed([_beside(file, entry)])

    def _add(self, file: Path, names: dict[Path, str]) -> str:
        if file not in names:
            suffixes = (".vh",) if names is self.headers else _SOURCES
            names[file] = self._free(file.name if file.suffix in suffixes else file.name + suffixes[0])
            self.texts[names[file]] = ""  # The name is taken while its includes are followed.
            self.texts[names[file]] = _STRING.sub(lambda found: self._include(found, file), read_text(file))
        return names[file]

    def _include(self, found: re.Match[str], includer: Path) -> str:
        """A string that names a header, perhaps for a macro to include, with that header's new name."""
        name = (found["name"] or "").replace("\\\\", "/").replace("\\", "/")
        if found["include"] or name.endswith((".vh", ".svh")):
            if file := self._find(name, includer.parent) or self._find(
                PurePosixPath(name).name, includer.parent
            ):
                return f'{found["include"] or ""}"{self._add(file, self.headers)}"'
            if file := rtl.library().get(name):
                return f'{found["include"] or ""}"{self._add(file, self.headers)}"'
        return found[0]

    def _find(self, name: str, home: Path | None = None) -> Path | None:
        folders = [home, *self._folders] if home else self._folders
        return next(((folder / name).resolve() for folder in folders if (folder / name).is_file()), None)

    def _free(self, name: str) -> str:
        name = re.sub(r"[^\w.]|^\.", "_", name, flags=re.ASCII)
        while name in self.texts or name in _OURS:
            name = f"_{name}"
        return name


def _folder(folder: Path) -> Path:
    if not folder.is_dir():
        raise SquashError(f"{folder} is not a folder")
    return folder.resolve()


def _beside(listing: Path, entry: str) -> Path:
    """A list's paths start at the list, or else at the working folder."""
    return (listing.parent / entry if (listing.parent / entry).exists() else Path(entry)).absolute()


def read_text(file: Path) -> str:
    """A source file, in any of the encodings and line ends that editors save."""
    if file.stat().st_size > MAX_FILE_MEGABYTES << 20:
        raise SquashError(f"{file} has over {MAX_FILE_MEGABYTES} MB")
    raw = file.read_bytes()
    wide = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return re.sub(r"\r\n?", "\n", raw.decode("utf-16" if wide else "utf-8-sig", errors="replace"))
