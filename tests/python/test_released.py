"""What is public stays: each fact about it is a line in tests/released.

Running this file adds the facts that are new. It never takes one away.
"""

import inspect
import re
import runpy
import tempfile
from pathlib import Path

import pytest
from pycparser import CParser, c_ast, c_generator

import voxweld
from support import ROOT, output_of

# Structs that only the library makes. Like those that start with their size, they may grow.
LIBRARYS_OWN = re.compile(
    r"vw_(\w+_info|\w+_stats|fusion_state|alignment|batches|finding|frame|layer|loop)"
)
# Classes that users do not call.
MADE_BY_OTHERS = {"Alignment", "CoordinateSet", "Deformation", "Map", "Volume"}


class Nameless(c_ast.NodeVisitor):
    def visit_TypeDecl(self, node):
        node.declname = None


def type_of(node):
    Nameless().visit(node.type)
    return c_generator.CGenerator().visit(node.type)


def c_questions():
    """Pairs of a fact, and of an expression whose value ends it."""
    generator = runpy.run_path(str(ROOT / "python/generate_api.py"))
    for name in re.findall(r"^#define (VW_\w+) [\d(]", generator["preprocess"]("-dM"), re.M):
        yield f"{name} is", name
    for node in CParser().parse(generator["PRELUDE"] + generator["preprocess"]()).ext:
        if isinstance(node, c_ast.FuncDef):
            node = node.decl
        if isinstance(node.type, c_ast.FuncDecl):
            yield f"{node.name} is {type_of(node)}", None
            continue
        defined = node.type if isinstance(node.type, c_ast.Enum) else node.type.type
        if isinstance(defined, c_ast.Enum):
            yield from ((f"{item.name} is", item.name) for item in defined.values.enumerators)
        elif isinstance(defined, c_ast.Struct) and defined.decls:
            for field in defined.decls:
                place = f"offsetof({node.name}, {field.name})"
                yield f"{node.name}.{field.name} is {type_of(field)} at", place
            if defined.decls[0].name != "size" and not LIBRARYS_OWN.fullmatch(node.name):
                yield f"{node.name} has the size", f"sizeof({node.name})"


def c_facts():
    calls = [
        f'printf("{fact} %.17g\\n", (double)({value}));' if value else f'puts("{fact}");'
        for fact, value in c_questions()
    ]
    source = "#include <stdio.h>\n#include <voxweld/voxweld.h>\nint main(void) {%s}"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "facts.c").write_text(source % "\n".join(calls))
        output_of("cc", f"-I{ROOT}/include", f"{folder}/facts.c", "-o", f"{folder}/facts")
        return output_of(f"{folder}/facts").splitlines()


def facts_of(name, value):
    yield name
    if inspect.isclass(value):
        ours = [base for base in value.__mro__ if base.__module__.startswith("voxweld")]
        members = {key for base in ours for key in (*vars(base), *inspect.get_annotations(base))}
        for base in ours:
            members.update(re.findall(r"^ +self\.(\w+)(?:: .*)? = ", inspect.getsource(base), re.M))
        if value.__name__ in MADE_BY_OTHERS:
            members.discard("__init__")
        for member in members:
            if not member.startswith("_") or member in ("__init__", "__call__"):
                yield from facts_of(f"{name}.{member}", getattr(value, member, None))
        for place, field in enumerate(getattr(value, "_fields", ())):
            yield f"{name}.{field} is item {place} of {len(value._fields)}"
    elif inspect.isfunction(value) or inspect.ismethod(value):
        parameters = [p for p in inspect.signature(value).parameters.values() if p.name != "self"]
        for place, parameter in enumerate(parameters):
            where = f" at {place}" * (parameter.kind < parameter.KEYWORD_ONLY)
            yield f"{name}({parameter.replace(annotation=parameter.empty)}){where}"


def python_facts():
    pytest.importorskip("torch")
    for module in (voxweld, voxweld.nn, voxweld.distributed):
        for name in module.__all__:
            yield from facts_of(f"{module.__name__}.{name}", getattr(module, name))


def command_facts():
    program = ROOT / "build/voxweld"
    for command in re.findall(r"^  (\w+)  ", output_of(program, "--help"), re.M):
        usage, examples = output_of(program, command, "--help").split("\nExamples:\n")
        assert f"voxweld {command}" in examples
        for alias, flag in re.findall(r"^  (?:(-\w), )?(--[\w-]+)", usage, re.M):
            yield from (f"{command} {name}" for name in (alias, flag) if name)


FACTS = {"c": c_facts, "python": python_facts, "command": command_facts}


def record_of(part):
    return ROOT / f"tests/released/{part}.txt"


@pytest.mark.parametrize("part", FACTS)
def test_nothing_has_changed_and_all_that_is_new_is_recorded(part):
    present, recorded = set(FACTS[part]()), set(record_of(part).read_text().splitlines())
    assert sorted(recorded - present) == [], "programs rely on these"
    assert sorted(present - recorded) == [], f"to promise these for good, run {__file__}"


if __name__ == "__main__":
    for part, facts in FACTS.items():
        record_of(part).touch()
        lines = {*facts(), *record_of(part).read_text().splitlines()}
        record_of(part).write_text("".join(f"{line}\n" for line in sorted(lines)))
