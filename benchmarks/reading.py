"""How fast transcripts are read: against pandas.read_csv, by format, and as the input grows.

python benchmarks/reading.py
"""

import shutil
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from timing import DATA, print_table, timed

import infotalk

REPEATS = 3


def repeated(table, rows, path):
    """Write a corpus again and again, under new dialogue names, until it has this many rows."""
    index = np.arange(rows)
    large = table.iloc[index % len(table)]
    names = large["dialogue"].astype(str) + "-" + pd.Series(index // len(table), large.index).astype(str)
    large.assign(dialogue=names).to_csv(path, index=False)
    return path


def read(*sources):
    """The shortest time that `infotalk.read` takes, and how many utterances it gives."""
    seconds, result = timed(lambda: infotalk.read(*sources), REPEATS)
    return seconds, len(result.utterances)


def against_pandas(folder):
    tables = {
        "Switchboard: text and acts": pd.read_csv(DATA / "switchboard/train.csv", keep_default_na=False),
        "Paco-Cheese: times and 12 columns": pd.read_csv(DATA / "paco_cheese/paco-cheese.csv").rename(
            columns={"file": "dialogue"}
        ),
    }
    for name, table in tables.items():
        path = repeated(table, 1_000_000, folder / "large.csv")
        theirs, _ = timed(lambda path=path: pd.read_csv(path), REPEATS)
        ours, _ = read(path)
        summarised, _ = timed(lambda path=path: infotalk.read(path).speakers, REPEATS)
        tenth, _ = read(repeated(table, 100_000, folder / "small.csv"))
        yield (
            name,
            f"{theirs:.2f}",
            f"{ours:.2f}",
            f"{ours / theirs:.1f}",
            f"{summarised / theirs:.1f}",
            f"{ours / tenth:.1f}",
        )


def by_format():
    for name, source in {"CHAT": "miami", "Map Task text": "maptask/transcripts", "NXT": "maptask/nxt"}.items():
        seconds, rows = read(DATA / source)
        yield f"{name} ({source})", f"{rows:,}", f"{seconds:.2f}"


def chat_growth(folder):
    """The time for ten copies of five CHAT files, over the time for one."""
    for copy in range(10):
        (folder / "chat" / str(copy)).mkdir(parents=True)
        for path in sorted((DATA / "miami").glob("*.cha"))[:5]:
            shutil.copy(path, folder / "chat" / str(copy) / f"{copy}{path.name}")
    return read(folder / "chat")[0] / read(folder / "chat" / "0")[0]


def small_files(folder, count=5000):
    """Milliseconds a file, for many files of twelve invented utterances."""
    turns = [("AB"[n % 2], 2 * n, f"shall we plant bean {n} by the fence") for n in range(12)]
    contents = {
        "txt": "".join(f"{who}: {text}\n" for who, _, text in turns),
        "csv": "speaker,start,end,text\n" + "".join(f"{who},{at},{at + 1.5},{text}\n" for who, at, text in turns),
        "vtt": "WEBVTT\n\n"
        + "".join(f"00:{at:02}.000 --> 00:{at + 1:02}.500\n{who}: {text}\n\n" for who, at, text in turns),
    }
    for suffix, content in contents.items():
        (folder / suffix).mkdir()
        for number in range(count):
            (folder / suffix / f"talk{number}.{suffix}").write_text(content.replace("bean", f"bean {number}"))
        yield suffix, f"{read(folder / suffix)[0] / count * 1000:.2f}"


def main():
    with tempfile.TemporaryDirectory() as scratch:
        header = [
            "a million rows of",
            f"pandas {pd.__version__} (s)",
            "infotalk.read (s)",
            "ratio",
            "with speakers table",
            "time over a tenth's",
        ]
        print_table(header, list(against_pandas(Path(scratch))))
        print()
        print_table(["format", "utterances", "seconds"], list(by_format()))
        print()
        print_table(["5,000 small files", "ms a file"], list(small_files(Path(scratch))))
        print(f"\nTen times as many CHAT files take {chat_growth(Path(scratch)):.1f} times as long.")


if __name__ == "__main__":
    main()
