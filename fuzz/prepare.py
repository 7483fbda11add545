"""Seeds each fuzz target with the rules' examples, and pins the libraries to the addon's versions."""

import hashlib
import json
import shutil
import tomllib
from collections.abc import Iterable, Iterator
from pathlib import Path

FUZZ = Path(__file__).resolve().parent
ROOT = FUZZ.parent


def strings(node: object, keys: set[str], wanted: bool = False) -> Iterator[str]:
    """The strings that lie under one of `keys`, at any depth."""
    if isinstance(node, dict):
        for key, child in node.items():
            yield from strings(child, keys, wanted or key in keys)
    elif isinstance(node, list):
        for child in node:
            yield from strings(child, keys, wanted)
    elif wanted and isinstance(node, str):
        yield node


def examples(folder: str, keys: set[str]) -> list[str]:
    tables = [tomllib.loads(file.read_text("utf-8")) for file in sorted((ROOT / folder).rglob("*.toml"))]
    return [example.replace("«", "").replace("»", "") for example in strings(tables, keys)]


def seed(target: str, texts: Iterable[str]) -> None:
    folder = FUZZ / "corpus" / target
    folder.mkdir(parents=True, exist_ok=True)
    for text in texts:
        (folder / hashlib.sha1(text.encode()).hexdigest()).write_bytes(text.encode())


values = examples("src/detect", {"examples", "counter_examples"})
seed("scan", values + [json.dumps({"note": value, "phone": 2125550123}) for value in values])
seed("restore", values + [f"[EMAIL_1] {value} [SECRET_1]\1[SECRET_1]\1{value}" for value in values])
commands = examples("src/guard/shell", {"is"})
seed("tool_call", commands + [f"{command} '[SECRET_1]'" for command in commands])
files = ["a", "a.sh", ".env", "a.yaml", "a.json", "a.toml", "a.html", "a.csv", "a.py"]
seed("tool_call", [f"{file}\1a: 'b'\nc=\"[SECRET_1]\"\1c=\"[SECRET_1]\1d=[SECRET_2]" for file in files])
shutil.copy(ROOT / "Cargo.lock", FUZZ)
