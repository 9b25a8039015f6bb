"""Where results go: a JSON file and a Markdown table."""

import argparse
import json
from collections.abc import Iterable, Sequence
from pathlib import Path


def refuse_to_replace(parser: argparse.ArgumentParser, path: Path, overwrite: bool) -> None:
    if not path.parent.is_dir():
        parser.error(f"there is no folder {path.parent}")
    if path.exists() and not overwrite:
        parser.error(f"{path} already exists (--overwrite replaces it)")


def save_json(path: Path, content: object) -> None:
    partial = path.with_name(f".{path.name}.partial")
    partial.write_text(json.dumps(content, indent=1, allow_nan=False) + "\n")
    partial.replace(path)


def figure(value: float | None) -> str:
    """Three digits, and no exponent."""
    return "" if value is None else f"{float(f'{value:.3g}'):,g}"


def markdown(header: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int) -> str:
    rule = ["---"] * text_columns + ["--:"] * (len(header) - text_columns)
    escaped = ([cell.replace("|", r"\|") for cell in row] for row in [header, rule, *rows])
    return "\n".join(f"| {' | '.join(row)} |" for row in escaped)
