"""For pip: builds the library and its helpers with CMake, and puts them in the Python package."""

import os
import pathlib
import re
import subprocess
import tempfile

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

ROOT = pathlib.Path(__file__).parent


class BuildWithCMake(build_ext):
    def run(self) -> None:
        package = ROOT / "python" if self.inplace else pathlib.Path(self.build_lib).resolve()
        with tempfile.TemporaryDirectory() as build:
            for arguments in (
                ["-S", str(ROOT), "-B", build, "-G", "Ninja", "-DBINFOLD_LIBRARY_ONLY=ON"],
                ["--build", build],
                ["--install", build, "--component", "wheel", "--strip", "--prefix",
                 os.path.join(package, "binfold")],
            ):
                subprocess.run(["cmake", *arguments], check=True)


setup(version=re.findall(r"binfold VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0],
      ext_modules=[Extension("binfold.libbinfold", [])], cmdclass={"build_ext": BuildWithCMake})
