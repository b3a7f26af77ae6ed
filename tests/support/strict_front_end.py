"""What slang, a strict front end, finds in a design that some vendor's tool would not take."""

from dataclasses import dataclass, field

import pyslang
from pyslang import ast

from squash_model import rtl

TABLE_MODULES = ("sq_table", "sq_rom", "sq_conv_folded")  # Their parts count too.
_VALUES = (
    ast.SymbolKind.Parameter,
    ast.SymbolKind.Net,
    ast.SymbolKind.Variable,
    ast.SymbolKind.FormalArgument,
)


@dataclass
class Findings:
    errors: str = ""
    widest: int = 0
    widest_in_a_table: int = 0
    longest_loop: int = 0
    modules: set[str] = field(default_factory=set)
    with_initial: set[str] = field(default_factory=set)  # modules
    system_calls: set[str] = field(default_factory=set)


def examine(dut, folder):
    """Elaborate `dut`, and measure every instance in it."""
    overrides = f"#({rtl.parameter_list(dut.parameters)})" if dut.parameters else ""
    (folder / "holder.v").write_text(f"module holder; {dut.module} {overrides} dut (); endmodule\n")
    options = ast.CompilationOptions()
    options.topModules = {"holder"}
    options.languageVersion = pyslang.LanguageVersion.v1364_2005
    compilation, manager = ast.Compilation(pyslang.Bag([options])), pyslang.SourceManager()
    for file in [*dut.stage(folder), folder / "holder.v"]:
        compilation.addSyntaxTree(pyslang.syntax.SyntaxTree.fromFile(str(file), manager))
    errors = [each for each in compilation.getAllDiagnostics() if each.isError()]
    found = Findings(pyslang.DiagnosticEngine.reportAll(manager, errors) if errors else "")
    _measure(compilation.getRoot().topInstances[0].body, found, in_table=False)
    return found


def _measure(body, found, in_table):
    found.modules.add(body.name)
    in_table = in_table or any(name in body.name for name in TABLE_MODULES)

    def instance(symbol):
        _measure(symbol.body, found, in_table)
        return ast.VisitAction.Skip

    def width(typed):
        found.widest = max(found.widest, typed.type.bitWidth)
        if in_table:
            found.widest_in_a_table = max(found.widest_in_a_table, typed.type.bitWidth)
        return ast.VisitAction.Skip

    def generate_loop(symbol):
        found.longest_loop = max(found.longest_loop, len(symbol.entries))

    def loop(statement):
        found.longest_loop = max(found.longest_loop, _iterations(statement, context))

    def process(symbol):
        if symbol.procedureKind == ast.ProceduralBlockKind.Initial:
            found.with_initial.add(body.name)

    def call(expression):
        if expression.isSystemCall:
            found.system_calls.add(expression.subroutineName)

    def unless_left_out(block):
        return ast.VisitAction.Skip if block.isUninstantiated else None

    context = ast.EvalContext(body, ast.EvalFlags.IsScript)
    context.pushEmptyFrame()
    handlers = dict.fromkeys(_VALUES, width) | {
        ast.SymbolKind.Instance: instance,
        ast.SymbolKind.GenerateBlock: unless_left_out,
        ast.SymbolKind.GenerateBlockArray: generate_loop,
        ast.SymbolKind.ProceduralBlock: process,
        ast.StatementKind.ForLoop: loop,
        ast.ExpressionKind.Concatenation: width,
        ast.ExpressionKind.Call: call,
    }
    body.visit(lookup_table=handlers)


def _iterations(loop, context):
    """Run the loop's own three expressions. Any other variable in them, such as an outer loop's, is 0."""

    def declare(name):
        if name.symbol.kind != ast.SymbolKind.Parameter:
            zero = pyslang.SVInt(name.type.bitWidth, 0, name.type.isSigned)
            context.createLocal(name.symbol, pyslang.ConstantValue(zero))

    context.pushEmptyFrame()
    for expression in (*loop.initializers, loop.stopExpr, *loop.steps):
        expression.visit(lookup_table={ast.ExpressionKind.NamedValue: declare})
    loop.initializers[0].eval(context)
    count = 0
    while loop.stopExpr.eval(context).isTrue() and count <= rtl.MAX_LOOP:
        loop.steps[0].eval(context)
        count += 1
    context.popFrame()
    return count
