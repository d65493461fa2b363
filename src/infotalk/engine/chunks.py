"""Work mapped over chunks of dialogues, each kept on disk as it finishes."""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as parquet

from infotalk.engine.cluster import map_on_workers
from infotalk.engine.run import Run
from infotalk.options.running import WorkerOptions
from infotalk.progress import progress, tell
from infotalk.version import __version__

Frames = Mapping[str, pd.DataFrame]
Work = Callable[[pd.DataFrame], Frames]
_CHUNKS = "chunks"


def dialogue_chunks(utterances: pd.DataFrame, sizes: np.ndarray, limit: float) -> list[pd.DataFrame]:
    """Runs of whole dialogues, each closed once its rows' `sizes` add up to `limit`."""
    codes = pd.factorize(utterances["dialogue"])[0]
    ends = np.flatnonzero(np.diff(codes, append=-1)) + 1
    chunks, start, before = [], 0, 0.0
    for end, total in zip(ends.tolist(), np.cumsum(sizes)[ends - 1], strict=True):
        if total - before >= limit or end == len(codes):
            chunks.append(utterances.iloc[start:end])
            start, before = end, total
    return chunks


def content_hash(frame: pd.DataFrame, settings: Any = None) -> str:
    """A hash of a frame's values and of JSON-able settings, which changes with the release too."""
    digest = hashlib.sha256(json.dumps([__version__, settings, list(frame)], default=str, sort_keys=True).encode())
    digest.update(pd.util.hash_pandas_object(frame, index=False).to_numpy().tobytes())
    return digest.hexdigest()


class _Stored(Mapping[str, pd.DataFrame]):
    """A finished chunk's frames, read from disk each time they are asked for."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in list(self):
            raise KeyError(name)
        return pd.read_parquet(self.path / f"{name}.parquet")

    def __iter__(self) -> Iterator[str]:
        return (file.stem for file in sorted(self.path.glob("*.parquet")))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def is_whole(self) -> bool:
        """False if it is missing, or if a power cut left a file of it unreadable."""
        try:
            return bool([parquet.read_metadata(file) for file in self.path.glob("*.parquet")])
        except pa.ArrowInvalid:
            return False

    def save(self, frames: Frames) -> None:
        partial = self.path.with_suffix(".partial")
        for leftover in (partial, self.path):
            shutil.rmtree(leftover, ignore_errors=True)
        partial.mkdir(parents=True)
        for name, frame in frames.items():
            frame.to_parquet(partial / f"{name}.parquet", index=False)
        partial.replace(self.path)


def map_chunks(
    run: Run, name: str, work: Work, chunks: Sequence[pd.DataFrame], settings: Any, cost: Callable[[Any], float] = len
) -> list[Frames]:
    """`work(chunk)` for every chunk, in order, with progress, resume and the run's workers.

    `work` must pickle, and its result may depend only on the chunk and on `settings`: a stored result
    is reused when both are the same. Progress counts each chunk's `cost`.
    """
    name = f"{name} {run.purpose}".strip()
    results: dict[int, Frames] = {}
    stored: list[_Stored] = []
    if run.work:
        stored = [_Stored(run.work / _CHUNKS / name / content_hash(chunk, settings)[:32]) for chunk in chunks]
        run.keep_work(chunk.path for chunk in stored)
        results = {number: chunk for number, chunk in enumerate(stored) if chunk.is_whole()}
    if results:
        tell(f"{name}: reusing {len(results)} of {len(chunks)} chunks from an earlier run")
    left = {number: chunk for number, chunk in enumerate(chunks) if number not in results}
    with progress(name, sum(map(cost, left.values()))) as advance:
        for number, frames in _finished(work, left, run.peek(WorkerOptions)):
            if stored:
                stored[number].save(frames)
            results[number] = stored[number] if stored else frames
            advance(cost(chunks[number]))
    return [results[number] for number in range(len(chunks))]


def _finished(work: Work, chunks: dict[int, pd.DataFrame], options: WorkerOptions) -> Iterator[tuple[int, Frames]]:
    if chunks and (options.scheduler or (options.workers > 1 and len(chunks) > 1)):
        return map_on_workers(work, chunks, replace(options, workers=min(options.workers, len(chunks))))
    return ((number, work(chunk)) for number, chunk in chunks.items())


def drop_stale_chunks(used: set[Path]) -> None:
    """Remove what the steps of these chunks had stored for other input or settings."""
    for step in {path.parent for path in used}:
        for path in set(step.iterdir()) - used:
            shutil.rmtree(path, ignore_errors=True)
