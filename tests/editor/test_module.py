"""What the editor's module brings into a host's process."""

import re
import subprocess

from harness import LV2_PATH

MODULE = LV2_PATH / "binfold.lv2/binfold_ui.so"


def test_it_exports_only_its_entry_point():
    symbols = subprocess.check_output(["nm", "-D", "--defined-only", "-j", MODULE], text=True)
    assert symbols.split() == ["lv2ui_descriptor"]


def test_it_loads_no_toolkit():
    libraries = subprocess.check_output(["ldd", MODULE], text=True)
    assert "libcairo" in libraries
    assert not re.search(r"lib(gtk|gdk|Qt|pango|GL|EGL|OpenCL)", libraries)
