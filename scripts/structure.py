"""Checks what no compiler does: includes point one way, no modules need each other, a type name has
one meaning, and a status is compared with BF_OK. Run it from the top of the tree, with the C files
to check."""

import re
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

# A folder may include itself, the folders beside it here, and all that those may include. The
# front ends have only dsp/base and binfold.h, whose path has no folder.
USES: dict[str, list[str]] = {
    "include": [],
    "dsp/base": [],
    "dsp/filter": ["dsp/base"],
    "dsp/design": ["dsp/filter"],
    "dsp/spatial": ["dsp/filter"],
    "dsp/shape": ["dsp/design", "dsp/spatial"],
    "dsp/load": ["dsp/design", "dsp/spatial"],
    "dsp/measure": ["dsp/design"],
    "dsp/plan": ["dsp/filter", "kernels"],
    "dsp/cpu": ["dsp/plan"],
    "kernels": [],
    "dsp/engine": ["dsp/cpu"],
    "dsp/device": ["dsp/engine"],
    "dsp/player": ["dsp/engine", "dsp/design", "dsp/spatial"],
    "dsp/convolver": ["dsp/player", "dsp/device", "dsp/load", "dsp/shape"],
    "helpers/opencl": ["dsp/device"],
    "helpers/sofa": ["dsp/load"],
    "library": ["dsp/base"],
    "library/examples": [],
    "picture/data.h": ["dsp/base"],
    "picture": ["picture/data.h", "dsp/convolver"],
    "cli": ["dsp/base"],
    "cli/audio": ["cli"],
    "cli/jack": ["cli"],
    "cli/desktop": ["cli/jack"],
    "cli/render": ["cli/audio"],
    "cli/measure": ["cli/audio", "cli/jack", "dsp/measure", "picture"],
    "cli/bench": ["cli/verify"],
    **{f"cli/{tool}": ["cli/audio", "picture"]
       for tool in ("devices", "info", "presets", "verify")},
    "plugin": ["picture/data.h"],
    "plugin/logic": ["plugin"],
    "plugin/lv2": ["plugin/logic"],
    "plugin/editor": ["plugin", "picture"],
    "tests/api": [],
}
UNRULED = re.compile("tests/(?!api/)|bench/")

INCLUDE = re.compile(r'^#include "(\S+/\S+)"', re.MULTILINE)
FUNCTION = re.compile(r"\b(?:bf|binfold|cli)_\w+")
DEFINITION = re.compile(r"^\w[^\n;=(]*?\b((?:bf|binfold|cli)_\w+)\([^;{]*\)\n\{", re.MULTILINE)
TYPE = re.compile(r"^(?:\} |typedef [^;{]*?\b)((?:Bf|Cli)\w+)(?:;|\(|\)\()", re.MULTILINE)
BARE_STATUS = re.compile(
    r"!(?:\w+(?:\.|->))*status\b(?![.\-_])"
    r"|(?:\b(?:if|while) \(|&& |\|\| )(?:\w+(?:\.|->))*status(?:\)| &&| \|\|)"
    r"|= status \?"
)


def folder_of(path: str) -> str | None:
    holders = sorted(name for name in USES if (path + "/").startswith(name + "/"))
    return holders[-1] if holders else None


def allowed(folder: str) -> set[str]:
    """A cycle in USES ends in a RecursionError."""
    return {folder}.union(*map(allowed, USES[folder]))


def wrong_includes(path: str, text: str) -> Iterator[str]:
    folder = folder_of(path)
    if folder is None:
        yield f"{path}: its folder is not in {sys.argv[0]}"
        return
    for header in INCLUDE.findall(text):
        if folder_of(header) not in allowed(folder):
            yield f"{path}: {folder} may not include {header}"


def cycles() -> Iterator[str]:
    """A module is a header and the source of the same name. It needs those that it includes, and
    those that define the functions it uses. This always reads the whole tree."""
    tops = {folder.split("/")[0] for folder in USES} - {"tests"}
    code = {path: re.sub("//.*", "", path.read_text(encoding="utf-8"))
            for top in sorted(tops) for path in sorted(Path(top).rglob("*.[ch]"))}
    homes = {name: str(path) for path, text in code.items() if path.suffix == ".c"
             for name in DEFINITION.findall(text)}
    needs: dict[str, set[str]] = {}
    for path, text in code.items():
        used = FUNCTION.findall(text) if path.suffix == ".c" else []
        files = INCLUDE.findall(text) + [homes[name] for name in used if name in homes]
        module = str(path)[:-2]
        needs.setdefault(module, set()).update({file[:-2] for file in files} - {module})
    while True:
        try:
            TopologicalSorter(needs).prepare()
            return
        except CycleError as error:
            cycle = error.args[1][::-1]
            yield "a cycle: " + " needs ".join(cycle)
            needs[cycle[0]].remove(cycle[1])


def faults(paths: list[str]) -> Iterator[str]:
    homes: dict[str, str] = {}
    for path in paths:
        text = Path(path).read_text(encoding="utf-8")
        for number, line in enumerate(text.splitlines(), 1):
            if BARE_STATUS.search(line):
                yield f"{path}:{number}: compare a status with BF_OK"
        if UNRULED.match(path):
            continue
        yield from wrong_includes(path, text)
        for name in TYPE.findall(text):
            if homes.setdefault(name, path) != path:
                yield f"{path}: {name} is also a type in {homes[name]}"


def main() -> int:
    found = [*faults(sys.argv[1:]), *cycles()]
    for fault in found:
        print(fault, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
