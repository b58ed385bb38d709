"""Prints voxweld/_api.py, the ctypes declarations of the public headers.

After changing a header: python python/generate_api.py > python/voxweld/_api.py
"""

import re
import subprocess
import tempfile
import textwrap
from pathlib import Path
from typing import Any

from pycparser import CParser, c_ast, c_generator

INCLUDE = Path(__file__).resolve().parent.parent / "include"
LINE_LENGTH = 100

SCALARS = {
    "bool": "c_bool",
    "double": "c_double",
    "float": "c_float",
    "int": "c_int",
    "size_t": "c_size_t",
    "unsigned": "c_uint",
    **{f"{name}_t": f"c_{name}" for name in ("int32", "int64")},
    **{f"{name}_t": f"c_{name}" for name in ("uint8", "uint16", "uint32", "uint64")},
}

# So that the parser knows them for types.
PRELUDE = "".join(f"typedef int {name};" for name in SCALARS if name.endswith(("_t", "bool")))

HEADING = '''"""The C API, as include/voxweld declares it. Written by python/generate_api.py."""

import ctypes as c

from ._library import Described, Options, Status, Struct, declare'''


def preprocess(*flags: str) -> str:
    """The system's headers are too rich for the parser, so empty ones stand in for them."""
    with tempfile.TemporaryDirectory() as stand_ins:
        for name in ("stdbool.h", "stddef.h", "stdint.h"):
            (Path(stand_ins) / name).touch()
        command = ["cc", "-E", "-P", "-nostdinc", "-D__attribute__(x)=", *flags]
        command += ["-I", stand_ins, "-I", str(INCLUDE), str(INCLUDE / "voxweld" / "voxweld.h")]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def wrapped(opening: str, items: list[str], closing: str) -> str:
    line = opening + ", ".join(items) + closing
    if len(line) <= LINE_LENGTH:
        return line
    indent = " " * 4
    filled = textwrap.fill(
        ", ".join(items), LINE_LENGTH, initial_indent=indent, subsequent_indent=indent
    )
    return f"{opening}\n{filled}\n{closing}"


class Translator:
    """Turns declarations into Python, in the order in which C needs them too."""

    def __init__(self) -> None:
        self.types = {name: f"c.{value}" for name, value in SCALARS.items()}
        self.constants: dict[str, int] = {}
        self.blocks: list[str] = []

    @staticmethod
    def name_of(node: Any) -> str:
        return str(node.type.name if isinstance(node.type, c_ast.Struct) else node.type.names[0])

    def pointer_to(self, target: Any, is_input: bool) -> str:
        if not isinstance(target, c_ast.TypeDecl):
            return f"c.POINTER({self.type_of(target, is_input)})"
        name = self.name_of(target)
        if name == "char":
            return "c.c_char_p"
        if name == "vw_tensor" and is_input and "const" in target.quals:
            return "Described"
        # What is not known here is opaque, a function, or the struct that is being declared.
        return f"c.POINTER({self.types[name]})" if name in self.types else "c.c_void_p"

    def type_of(self, node: Any, is_input: bool = False) -> str:
        if isinstance(node, c_ast.PtrDecl):
            return self.pointer_to(node.type, is_input)
        if isinstance(node, c_ast.ArrayDecl):
            return f"{self.type_of(node.type)} * {node.dim.value}"
        return self.types[self.name_of(node)]

    def add_enum(self, name: str, node: Any) -> None:
        self.types[name] = "c.c_int"
        value = -1
        for item in node.values.enumerators:
            written = item.value and c_generator.CGenerator().visit(item.value)
            value = eval(written, {}, self.constants) if written else value + 1
            self.constants[item.name] = value
            self.blocks.append(f"{item.name} = {value}")

    def add_struct(self, name: str, node: Any) -> None:
        is_options = node.decls[0].name == "size"
        lines = [f"class {name}({'Options' if is_options else 'Struct'}):"]
        lines += ["    __slots__ = ()", "    _fields_ = ("]
        for field in node.decls:
            lines.append(f'        ("{field.name}", {self.type_of(field.type, is_options)}),')
        self.blocks.append("\n" + "\n".join(lines) + "\n    )\n")
        self.types[name] = name

    def add_function(self, name: str, node: Any) -> None:
        returned = self.name_of(node.type) if isinstance(node.type, c_ast.TypeDecl) else ""
        special = {"void": "None", "vw_status": "Status"}
        items = [f'"{name}"', special.get(returned) or self.type_of(node.type)]
        for parameter in node.args.params:
            if isinstance(parameter.type, c_ast.ArrayDecl):
                items.append(self.pointer_to(parameter.type.type, True))
            elif parameter.name:
                items.append(self.type_of(parameter.type, True))
        self.blocks.append(wrapped(f"{name} = declare(", items, ")"))

    def add(self, node: Any) -> None:
        if isinstance(node, c_ast.Decl) and isinstance(node.type, c_ast.FuncDecl):
            self.add_function(node.name, node.type)
        elif isinstance(node, c_ast.Typedef):
            defined = node.type.type
            if isinstance(defined, c_ast.Enum):
                self.add_enum(node.name, defined)
            elif isinstance(defined, c_ast.Struct) and defined.decls:
                self.add_struct(node.name, defined)


def generate() -> str:
    macros = re.findall(r"^#define (VW_\w+) (\d+)$", preprocess("-dM"), re.MULTILINE)
    limits = [f"{name} = {value}" for name, value in sorted(macros)]
    translator = Translator()
    for node in CParser().parse(PRELUDE + preprocess()).ext:
        translator.add(node)
    text = "\n".join([HEADING, "", *limits, *translator.blocks])
    return text.replace("\n\n\nclass", "\n\nclass").strip() + "\n"


if __name__ == "__main__":
    print(generate(), end="")
