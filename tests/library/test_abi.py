"""What a built program relies on: abi.txt has every function, struct and constant of binfold.h.

A line may be added there, and none may change or go while the soname stays.
"""

import ctypes
import json
import pathlib
import re
import subprocess

from binfold import _library
from harness import BUILD, SOURCE

LIBRARY = BUILD / "lib/libbinfold.so"
CLANG = ["clang", f"-I{SOURCE}/include", f"-I{BUILD}/include", "-fsyntax-only", "-x", "c", "-"]


def output(*command, given=""):
    result = subprocess.run(command, input=given, text=True, capture_output=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


def declarations():
    tree = json.loads(output(*CLANG, "-Xclang", "-ast-dump=json", given="#include <binfold.h>"))
    bodies = {node["id"]: node for node in tree["inner"]}
    for node in tree["inner"]:
        name = node.get("name", "")
        if name.startswith("binfold_") and node.get("storageClass") != "static":
            yield f"{name}: {node['type']['qualType']}"
        elif name.startswith("Binfold") and node["kind"] == "TypedefDecl":
            owned = node["inner"][0].get("ownedTagDecl")
            if not owned:
                yield f"{name}: {node['type']['qualType']}"
            parts = bodies[owned["id"]].get("inner", []) if owned else []
            for place, part in enumerate(part for part in parts if "name" in part):
                if part["kind"] == "FieldDecl":
                    yield f"{name} {place}: {part['name']}, {part['type']['qualType']}"
                elif part["name"] != "BINFOLD_PARAM_COUNT":
                    assert "ConstantExpr" not in str(part), "a constant's value must be its place"
                    yield f"{name} {place}: {part['name']}"


def test_the_header_declares_what_it_did():
    pinned = pathlib.Path(__file__).with_name("abi.txt").read_text().splitlines()
    assert list(declarations()) == pinned


def test_the_library_exports_those_functions_and_nothing_else():
    declared = {line.split(":")[0] for line in declarations() if line.startswith("binfold_")}
    exported = output("nm", "--dynamic", "--defined-only", "--just-symbols", LIBRARY).split()
    assert set(exported) == {"BINFOLD_1", *(f"{name}@@BINFOLD_1" for name in declared)}
    assert re.search(r"SONAME +libbinfold\.so\.1\n", output("objdump", "-p", LIBRARY))


def test_it_links_nothing_that_prints_or_exits():
    used = output("nm", "--dynamic", "--undefined-only", "--just-symbols", LIBRARY).split()
    assert not {name.split("@")[0] for name in used} & {
        "stdout", "stderr", "printf", "puts", "perror", "exit", "_exit", "abort", "__assert_fail",
        "setlocale", "signal", "sigaction"}


def test_pythons_structs_lie_as_the_headers_do():
    checks = []
    for name, kind in vars(_library).items():
        if isinstance(kind, type) and issubclass(kind, ctypes.Structure):
            checks.append(f"sizeof(Binfold{name}) == {ctypes.sizeof(kind)}")
            for field, _ in kind._fields_:
                place = getattr(kind, field)
                checks.append(f"offsetof(Binfold{name}, {field}) == {place.offset}")
                checks.append(f"sizeof(((Binfold{name}*)0)->{field}) == {place.size}")
    constants = {name: value for name, value in vars(_library).items()
                 if isinstance(value, int) and not name.startswith("MAX_")}
    checks += [f"BINFOLD_{name} == {value}" for name, value in constants.items()]
    checks += [f"BF_{name} == {getattr(_library, name)}" for name in ("MAX_TAPS", "MAX_CHANNELS")]
    assert len(checks) > 100
    output(*CLANG, "-include", "binfold.h", "-include", SOURCE / "dsp/base/limits.h",
           given="".join(f'_Static_assert({check}, "");\n' for check in checks))
