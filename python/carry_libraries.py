"""Copies shared libraries, and their licences, into a folder that the wheel carries.

Usage: carry_libraries.py FOLDER LIBRARY...  It prints the files to link, as a CMake list.

A process loads one library of each soname, so a copy under the system's soname could be forced on
another package that needs a newer one. Each "libNAME" therefore becomes "vw_NAME". That is as
long, so nothing else in the file moves.
"""

import re
import shutil
import struct
import sys
from pathlib import Path

LICENCES = ("doc/{}*/copyright", "licenses/{}*/*")  # below /usr/share, as distributions keep them
PACKAGES = {"libz": ("zlib",), "libjansson": ("libjansson", "jansson")}
SHT_GNU_VERDEF = 0x6FFFFFFD


def soname_of(library: Path) -> str | None:
    """None for an archive, which is linked in."""
    found = re.match(r"lib[\w-]+\.so\.\d+", library.resolve().name)
    return found[0] if found else None


def copy_licence(soname: str, folder: Path) -> None:
    name = re.split(r"[\d.]", soname)[0]
    patterns = [place.format(each) for each in PACKAGES.get(name, (name,)) for place in LICENCES]
    files = (file for pattern in patterns for file in sorted(Path("/usr/share").glob(pattern)))
    licence = next(filter(Path.is_file, files), None)
    if licence:
        shutil.copyfile(licence, folder / f"{name}.licence")
    else:
        print(f"No licence of {name} was found; add one before you publish.", file=sys.stderr)


def elf_hash(name: bytes) -> int:
    value = 0
    for byte in name:
        value = (value << 4) + byte
        value = (value ^ (value >> 24 & 0xF0)) & 0x0FFFFFFF
    return value


def rehash_versions(library: bytearray) -> None:
    """Of a 64-bit ELF file. The loader finds a symbol version by its hash, and jansson's is named
    after the soname."""
    (table,) = struct.unpack_from("Q", library, 0x28)  # e_shoff
    size, count = struct.unpack_from("HH", library, 0x3A)  # e_shentsize, e_shnum
    # sh_type, sh_offset, sh_link and sh_info of each
    sections = [struct.unpack_from("4xI16xQ8xII", library, table + i * size) for i in range(count)]
    for kind, entry, names, versions in sections:
        for _ in range(versions if kind == SHT_GNU_VERDEF else 0):
            to_name, to_next = struct.unpack_from("II", library, entry + 12)  # vd_aux, vd_next
            name = sections[names][1] + struct.unpack_from("I", library, entry + to_name)[0]
            hashed = elf_hash(bytes(library[name : library.index(0, name)]))
            struct.pack_into("I", library, entry + 8, hashed)  # vd_hash
            entry += to_next


def carry(libraries: list[Path], folder: Path) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    sonames = {library: soname for library in libraries if (soname := soname_of(library))}
    renamed = {soname: "vw_" + soname.removeprefix("lib") for soname in sonames.values()}
    copies = {library: folder / renamed[soname] for library, soname in sonames.items()}
    for library, copy in copies.items():
        content = bytearray(library.read_bytes())
        for old, new in renamed.items():  # its own name, and those of the others that it needs
            content = content.replace(old.encode() + b"\0", new.encode() + b"\0")
        rehash_versions(content)
        copy.write_bytes(content)
        copy_licence(sonames[library], folder)
    return [copies.get(library, library) for library in libraries]


if __name__ == "__main__":
    print(*carry([Path(name) for name in sys.argv[2:]], Path(sys.argv[1])), sep=";")
