"""Tells CTest what was skipped, and the reader which seed a failure had."""

import collections
import os

from harness import SEED

ALL_SKIPPED = 77


def pytest_terminal_summary(terminalreporter):
    terminalreporter.write_line(f"BINFOLD_SEED={SEED}")


def pytest_sessionfinish(session, exitstatus):
    reports = session.config.pluginmanager.get_plugin("terminalreporter").stats
    skipped = collections.Counter(
        (report.nodeid.partition("[")[0], report.longrepr[2].removeprefix("Skipped: "))
        for report in reports.get("skipped", []))
    if skipped and "BINFOLD_SKIPPED" in os.environ:
        with open(os.environ["BINFOLD_SKIPPED"], "a") as notes:
            notes.writelines(f"\t{test}{f' ({count} cases)' * (count > 1)}: {why}\n"
                             for (test, why), count in skipped.items())
        if exitstatus == 0 and not reports.get("passed"):
            session.exitstatus = ALL_SKIPPED
