"""The twin of ner.mjs, which sends it the texts: onnxruntime's default session, on windows as long as the model takes.

It stops at the likeliest tag of each token, so it does less than the addon does.
"""

import json
import re
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from onnxruntime import InferenceSession
from tokenizers import Tokenizer

TOKENS = 510
OVERLAP = 32

folder = Path(sys.argv[1])
tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
tokenizer.no_truncation()
session = InferenceSession(folder / "model.onnx")


def windows(text: str) -> Iterator[list[int]]:
    encoding = tokenizer.encode(text)
    opening, *ids, closing = encoding.ids
    words = encoding.word_ids[1:-1]
    start = 0
    while start + TOKENS < len(ids):
        cut = words[start + TOKENS]
        yield [opening, *ids[start : words.index(cut)], closing]
        start = words.index(cut - OVERLAP)
    yield [opening, *ids[start:], closing]


def tag(text: str) -> tuple[float, float]:
    """Wall and CPU time, in milliseconds."""
    wall, cpu = time.perf_counter(), time.process_time()
    for window in windows(text):
        ids = np.array([window], dtype=np.int64)
        offered = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        session.run(["logits"], {each.name: offered[each.name] for each in session.get_inputs()})[0].argmax(-1)
    return (time.perf_counter() - wall) * 1000, (time.process_time() - cpu) * 1000


def peak_megabytes() -> int | None:
    """From Linux's own count, because getrusage would include the peak of the parent process."""
    status = Path("/proc/self/status")
    found = re.search(r"VmHWM:\s*(\d+)", status.read_text()) if status.exists() else None
    return int(found[1]) >> 10 if found else None


tag("Who was Ada Lovelace?")
rows = []
for group in json.loads(sys.stdin.buffer.read()):
    ms, cpu_ms = (round(min(times), 1) for times in zip(*map(tag, group["texts"])))
    rows.append({"engine": "Python", "words": group["words"], "ms": ms, "cpuMs": cpu_ms, "peakMB": peak_megabytes()})
print(json.dumps(rows))
