"""The table, the JUnit file and the archive. They are kept current, since the end may not come."""

import tarfile
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

from ..results import markdown
from .check import Row, Verdict

TABLE = "table.md"
ARCHIVE = "logs.tar.gz"
FAILURE_LINES = 12


class Report:
    def __init__(self, names: list[str], logs: Path, results: Path) -> None:
        self.rows = {name: Row(name, Verdict.SKIPPED, 0, "did not end") for name in names}
        self.logs = logs
        self.results = results

    def add(self, row: Row) -> None:
        self.rows[row.name] = row
        lines = [f"{row.name:<30} {row.verdict.value:<9} {row.seconds:5.1f} s  {row.summary}"]
        if row.verdict.is_failure:
            lines += [f"    {line[:200]}" for line in row.output.splitlines()[-FAILURE_LINES:]]
        print("\n".join(lines), flush=True)
        # Skipped rows come in runs, when time is up and there is none to spare.
        if row.verdict is not Verdict.SKIPPED:
            self.save()

    def has_failures(self) -> bool:
        return any(row.verdict.is_failure for row in self.rows.values())

    def table(self) -> str:
        """Tables that the checks printed, such as the peers', follow ours."""
        rows = self.rows.values()
        cells = [[row.name, row.verdict.value, row.summary, f"{row.seconds:.1f}"] for row in rows]
        parts = [markdown(["Check", "Result", "Figures", "Seconds"], cells, text_columns=3)]
        for row in rows:
            parts.append("\n".join(line for line in row.output.splitlines() if line[:2] == "| "))
        counts = Counter(row.verdict for row in rows)
        parts.append(", ".join(f"{counts[kind]} {kind.value}" for kind in Verdict if counts[kind]))
        return "\n\n".join(filter(None, parts)) + "\n"

    def junit(self) -> ElementTree.ElementTree:
        suite = ElementTree.Element("testsuite", name="gpu_check")
        for row in self.rows.values():
            case = ElementTree.SubElement(suite, "testcase", name=row.name, time=str(row.seconds))
            if row.verdict is not Verdict.PASSED:
                tag = "failure" if row.verdict.is_failure else "skipped"
                ElementTree.SubElement(case, tag, message=f"{row.verdict.value}: {row.summary}")
        return ElementTree.ElementTree(suite)

    def save(self) -> None:
        self.junit().write(self.logs / "junit-check.xml")
        (self.results / TABLE).write_text(self.table())
        partial = self.results / f"{ARCHIVE}.partial"
        with tarfile.open(partial, "w:gz", compresslevel=1) as archive:
            for path in sorted(self.logs.iterdir()):
                # A running check's log may grow meanwhile, which leaves its end out.
                if path.suffix in (".log", ".json", ".xml"):
                    archive.add(path, f"logs/{path.name}")
        partial.replace(self.results / ARCHIVE)
