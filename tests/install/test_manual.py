"""The manual page and the bash completion, against what the program says of itself."""

import json
import re
import subprocess

import pytest
from harness import BINFOLD, BUILD

PAGE = BUILD / "packaging/binfold.1"
OPTION = re.compile(r"^  (--[a-z-]+)(?: (\S+))?", re.M)


def output(*command):
    return subprocess.run(command, check=True, text=True, capture_output=True, timeout=100).stdout


OVERVIEW = output(BINFOLD, "--help")
COMMANDS = re.findall(r"^  ([a-z]+)  ", OVERVIEW, re.M)
HELP = {command: output(BINFOLD, command, "--help") for command in COMMANDS}


def entries(section):
    """The tags of the page's entries in one section, as plain text."""
    text = re.search(rf"^\.SH {section}\n(.*?)^\.SH", PAGE.read_text(), re.M | re.S)[1]
    tags = re.findall(r"^\.T[PQ]\n\.BI? (.*)", text, re.M)
    return [re.sub(r'" (.*)" ?', r"\1", tag).replace("\\-", "-") for tag in tags]


def test_the_page_has_every_command():
    assert "render" in COMMANDS
    assert entries("COMMANDS") == COMMANDS


def test_the_page_has_every_option_with_its_values_and_no_other():
    def values(options):
        found = {}
        for name, value in options:
            found.setdefault(name, set()).update(value.split("|"))
        return found

    helped = OPTION.findall("".join([OVERVIEW, *HELP.values()]))
    assert values(tag.partition(" ")[::2] for tag in entries("OPTIONS")) == values(helped)


def test_the_page_typesets_without_a_warning():
    result = subprocess.run(["groff", "-man", "-ww", "-Tutf8", PAGE], capture_output=True,
                            text=True)
    assert (result.returncode, result.stderr) == (0, "")
    assert output(BINFOLD, "--version").strip() in result.stdout


def complete(*words):
    """What is offered for the last word. A request to readline shows as <its name>."""
    script = """source "$0"; compopt() { echo "<$2>"; }
                COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _binfold; echo "${COMPREPLY[@]}" """
    completion = BUILD / "packaging/completion.bash"
    return output("bash", "-c", script, completion, BINFOLD, *words).split()


def test_commands_complete():
    assert complete("") == [*COMMANDS, "--help", "--version"]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_option_completes(command):
    options = [name for name, _ in OPTION.findall(HELP[command])]
    assert complete(command, "--") == ["--help", *options]


@pytest.mark.parametrize("words, offered", [
    (["render", "--backend", ""], "auto cpu opencl direct"),
    (["verify", "--backend", "=", "o"], "opencl"),
    (["info", "--phase", "="], "minimum linear"),
    (["info", "--filter-latency", ""], "peak"),
    (["info", "--layout", "pac"], "<nospace> packed"),
    (["info", "--lowcut", ""], "off"),
    (["info", "--ir", ""], "<default>"),
    (["render", "--out-dir", ""], "<dirnames>"),
    (["render", "--normalize", ""], "<default>"),
    (["presets", "cr"], "crossfeed crossover-2way crossover-3way"),
    (["ctl", "--name", "a", "s"], "switch set status"),
    (["ctl", "get", "low"], "lowcut low-shelf low-shelf-hz"),
    (["ctl", "set", "phase", ""], "minimum linear"),
    (["ctl", "mute", ""], "all"),
    (["ctl", "polarity", "--json", "3", ""], "normal inverted"),
    (["ctl", "preload", "b", ""], "<default>"),
    (["ctl", "quit", ""], ""),
    (["nonsense", "--"], ""),
])
def test_values_complete(words, offered):
    assert complete(*words) == offered.split()


def test_every_preset_completes():
    presets = json.loads(output(BINFOLD, "presets", "--json"))["presets"]
    assert complete("render", "--preset", "") == [preset["name"] for preset in presets]


@pytest.mark.parametrize("option", ["--layout", "--ir-format"])
def test_names_that_the_help_lists_in_words_complete(option):
    described = re.search(rf"^  {option} NAME [^(]*\(([^)]*)", HELP["info"], re.M)[1]
    assert complete("info", option, "") == described.replace(",", " ").split()
