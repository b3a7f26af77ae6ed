"""Reads a core with slang, to learn its modules, ports, clocks and data files."""

import re
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyslang
from pyslang import ast, parsing, syntax

from squash_model.errors import SquashError

from .files import Files

_NUMBER = re.compile(r"-?\d[\d_]*(\.\d+)?([eE][-+]?\d+)?|-?\d*'[sS]?[bodhBODH][0-9a-fA-F_]+|'[01]")
_DIRECTIONS = {ast.ArgumentDirection.In: "input", ast.ArgumentDirection.Out: "output"}
_SHOWN_ERRORS = 3


@dataclass(frozen=True)
class Port:
    name: str
    direction: str  # input, output or inout
    width: int
    edge: bool = False  # Some block waits for its edge.
    tested: bool = False  # It is, alone, the condition of some `if`.

    def __str__(self) -> str:
        return f"{self.name} ({self.width} bit{'s' if self.width > 1 else ''})"


@dataclass(frozen=True)
class Source:
    """A top module, with all that a simulator needs to build it."""

    top: str
    ports: tuple[Port, ...]
    parameters: Mapping[str, str]  # as Verilog expressions
    texts: Mapping[str, str]  # as a Dut takes them, in the order to compile
    defines: tuple[str, ...]
    old_keywords: bool  # It uses a SystemVerilog keyword as a name.
    testbenches: tuple[str, ...]  # the modules with no ports
    assumed: tuple[str, ...]
    syntax_errors: str  # as slang sees them


def expression(value: object) -> str:
    """A user's value in Verilog: a number as it is, and anything else as a string."""
    text = str(int(value) if isinstance(value, bool) else value)
    if re.fullmatch(r"0[xX][0-9a-fA-F_]+|0[bB][01_]+", text):
        return f"'{'h' if text[1] in 'xX' else 'b'}{text[2:]}"
    if _NUMBER.fullmatch(text):
        return text
    if re.search(r'["\\`\x00-\x1f]', text := text.removeprefix('"').removesuffix('"')):
        raise SquashError(f"{text!r} is neither a number nor a plain string")
    return f'"{text}"'


def read(
    paths: Sequence[Path],
    widths: tuple[int, int],
    top: str | None = None,
    parameters: Mapping[str, object] | None = None,
    folders: Sequence[Path] = (),
    defines: Sequence[str] = (),
) -> Source:
    """The module `top`, or else the only one that could be a function of these input and output `widths`."""
    files = Files(paths, folders)
    defines = (*files.defines, *defines)
    values = {name: expression(value) for name, value in (parameters or {}).items()}
    parsed, added = _Parsed(files, defines), list[Path]()
    for file, name in files.headers.items():
        if name in parsed.included:  # It must not be compiled twice.
            files.texts.pop(files.compiled.pop(file, ""), None)
    while more := files.add_units((parsed := _Parsed(files, defines)).missing):
        added += more
    old_keywords = bool(parsed.errors) and not (old := _Parsed(files, defines, old_keywords=True)).errors
    parsed = old if old_keywords else parsed
    try:  # slang is stricter than the simulators, so its errors count only if they get in the way.
        top, design, assumed = _choose_top(parsed, top, widths, values)
    except SquashError:
        if parsed.errors:
            raise SquashError(f"the core does not build:\n{parsed.errors}") from None
        raise
    if added:
        assumed.append(f"Also read, by their names: {', '.join(file.name for file in added)}.")
    for name, reader in design.data.items():
        if found := files.add_data(name, reader):  # If not, it may never be read.
            file, staged = found
            values = {key: f'"{staged}"' if value == f'"{name}"' else value for key, value in values.items()}
            assumed.append(f"{name} is {file}.")
    texts = {name: files.texts[name] for name in files.in_order()} | files.texts
    testbenches = tuple(name for name, has_ports in parsed.modules.items() if not has_ports)
    return Source(
        top, design.ports, values, texts, defines, old_keywords, testbenches, tuple(assumed), parsed.errors
    )


def _choose_top(
    parsed: _Parsed, top: str | None, widths: tuple[int, int], values: Mapping[str, str]
) -> tuple[str, _Elaborated, list[str]]:
    assumed = []
    if top is None:
        top = parsed.only_top(widths, values)
        assumed.append(f"The top is {top}.")
    elif top not in parsed.modules:
        raise SquashError(f"no module is named {top!r}: the files have {', '.join(parsed.modules) or 'none'}")
    design = _Elaborated(parsed, top, values)
    if unknown := [name for name in values if name not in design.parameters]:
        has = ", ".join(design.parameters) or "none"
        raise SquashError(f"{top} has no parameter {unknown[0]!r}: it has {has}")
    return top, design, assumed


class _Parsed:
    """The syntax of all the files, as one compilation unit."""

    def __init__(self, files: Files, defines: Sequence[str], old_keywords: bool = False) -> None:
        preprocessor = parsing.PreprocessorOptions()
        preprocessor.predefines = list(defines)
        if old_keywords:
            preprocessor.languageVersion = pyslang.LanguageVersion.v1364_2005
        self.manager = pyslang.SourceManager()
        self.manager.setDisableProximatePaths(True)
        with tempfile.TemporaryDirectory(prefix="squash-") as self._folder:
            for name, text in files.texts.items():
                Path(self._folder, name).write_text(text + "\n", encoding="utf-8")
            sources = [str(Path(self._folder, name)) for name in files.in_order()]
            self.tree: Any = syntax.SyntaxTree.fromFiles(sources, self.manager, pyslang.Bag([preprocessor]))
        self.errors = self.in_words(self.tree.diagnostics)
        self.included = {each.path for each in self.tree.getIncludeDirectives()}

        self.modules: dict[str, bool] = {}  # and whether each has ports
        self.inner: set[str] = set()  # those that a module with ports instantiates
        defined = set()
        root: Any = self.tree.root
        for member in root.members:
            if isinstance(member, syntax.ModuleDeclarationSyntax):
                header: Any = member.header
                defined.add(name := header.name.valueText)
                if member.kind == syntax.SyntaxKind.ModuleDeclaration:
                    self.modules[name] = header.ports is not None and len(header.ports.ports) > 0
                if self.modules.get(name):
                    self.inner |= _instantiated(member) - {name}
        packages = re.findall(r"\b(\w+)\s*::", "\n".join(files.texts[name] for name in files.in_order()))
        self.missing = (_instantiated(self.tree.root) | set(packages)) - defined

    def in_words(self, diagnostics: Any) -> str:
        errors = [each for each in diagnostics if each.isError()][:_SHOWN_ERRORS]
        report = pyslang.DiagnosticEngine.reportAll(self.manager, errors) if errors else ""
        lines = re.sub(rf"\S*{re.escape(Path(self._folder).name)}/", "", report).splitlines()
        return "\n".join(line[:300] for line in lines)

    def only_top(self, widths: tuple[int, int], parameters: Mapping[str, str]) -> str:
        tops = [name for name, has_ports in self.modules.items() if has_ports and name not in self.inner]
        if not tops:
            raise SquashError("the files have no module with ports")
        if len(tops) == 1:
            return tops[0]
        wanted = {("input", widths[0]), ("output", widths[1])}
        fitting = [
            name
            for name in tops
            if wanted <= {(port.direction, port.width) for port in _Elaborated(self, name, parameters).found}
        ]
        if len(fitting) != 1:
            raise SquashError(f"the top could be any of {', '.join(fitting or tops)}: choose with --top")
        return fitting[0]


def _instantiated(node: Any) -> set[str]:
    names: set[str] = set()
    node.visit(lookup_table={syntax.SyntaxKind.HierarchyInstantiation: lambda n: names.add(n.type.valueText)})
    return names


class _Elaborated:
    """One top with its parameters set."""

    def __init__(self, parsed: _Parsed, top: str, parameters: Mapping[str, str]) -> None:
        options = ast.CompilationOptions()
        options.topModules = {top}
        options.paramOverrides = [f"{name}={value}" for name, value in parameters.items()]
        options.flags = (
            ast.CompilationFlags.AllowUseBeforeDeclare | ast.CompilationFlags.AllowTopLevelIfacePorts
        )
        self._parsed, self._compilation = parsed, ast.Compilation(pyslang.Bag([options]))
        self._compilation.addSyntaxTree(parsed.tree)
        self._name = top
        self.parameters: list[str] = []
        self.data: dict[str, str] = {}  # each file that $readmem loads, and the source that does so
        self.found: list[Port] = []  # with a width of 0 where it is not a vector of bits
        self._edges: set[str] = set()  # signals, by their paths
        self._tested: set[str] = set()
        self._wires: list[tuple[str, str]] = []  # from outside an instance to inside, parents first
        if instances := self._compilation.getRoot().topInstances:
            self._top = instances[0]
            self._survey()

    @property
    def ports(self) -> tuple[Port, ...]:
        odd = [port.name for port in self.found if not port.width]
        if odd or not self.found:
            if errors := self._parsed.in_words(self._compilation.getAllDiagnostics()):
                raise SquashError(f"{self._name} does not build:\n{errors}")
            what = f"port {odd[0]} is not a vector of bits" if odd else "list of ports is empty"
            raise SquashError(f"{self._name}'s {what}, so it cannot be scored")
        return tuple(self.found)

    def _survey(self) -> None:
        handlers = {
            ast.ExpressionKind.Call: self._on_call,
            ast.TimingControlKind.SignalEvent: self._on_event,
            ast.StatementKind.Conditional: self._on_if,
            ast.SymbolKind.Instance: self._on_instance,
        }
        self._top.visit(lookup_table=handlers)
        for outer, inner in reversed(self._wires):
            for signals in (self._edges, self._tested):
                if inner in signals:
                    signals.add(outer)
        self.parameters = [each.name for each in self._top.body.parameters if not each.isLocalParam]
        for port in self._top.body.portList:
            if isinstance(port, ast.PortSymbol) and port.type.isIntegral:
                path, direction = f"{self._name}.{port.name}", _DIRECTIONS.get(port.direction, "inout")
                self.found.append(
                    Port(port.name, direction, port.type.bitWidth, path in self._edges, path in self._tested)
                )
            elif port.name:
                self.found.append(Port(port.name, "inout", 0))

    def _on_call(self, call: Any) -> None:
        if call.subroutineName in ("$readmemh", "$readmemb") and call.arguments:
            name = call.arguments[0].eval(ast.EvalContext(self._top)).convertToStr().value
            place = self._parsed.manager.getFullyExpandedLoc(call.sourceRange.start)
            if name:
                self.data[name] = Path(self._parsed.manager.getFileName(place)).name

    def _on_event(self, event: Any) -> None:
        if event.edge in (ast.EdgeKind.PosEdge, ast.EdgeKind.NegEdge):
            self._edges.add(_path(event.expr))

    def _on_if(self, statement: Any) -> None:
        self._tested.add(_path(statement.conditions[0].expr))

    def _on_instance(self, instance: Any) -> None:
        for connection in instance.portConnections:
            inner = f"{instance.hierarchicalPath}.{connection.port.name}"
            self._wires.append((_path(connection.expression), inner))


def _path(expression: Any) -> str:
    """The one signal that `expression` reads, inverts or compares with a number."""
    if isinstance(expression, ast.UnaryExpression | ast.ConversionExpression):
        return _path(expression.operand)
    if isinstance(expression, ast.BinaryExpression) and expression.op == ast.BinaryOperator.Equality:
        return _path(expression.left)
    return expression.symbol.hierarchicalPath if isinstance(expression, ast.NamedValueExpression) else ""
