"""What is written reads back the same, and a damaged file gives a result or our own error."""

import json
import random

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from transcripts import WHISPER, chat, docx, eaf, json_lines, nxt, paragraph, textgrid, vtt, write, xlsx, zipped

import infotalk
from infotalk.corpus.words import count_words
from infotalk.errors import InfotalkError

pytestmark = pytest.mark.slow

AWKWARD = [
    "NA",
    "null",
    "01",
    "1.50",
    "=1+1",
    "+a",
    "-b",
    "@c",
    "'=d",
    "'",
    '"',
    "a,b",
    "a;b",
    "</script>",
    "é😀",
    "[noise]",
]
LABELS = st.sampled_from(AWKWARD)
ROWS = st.tuples(
    LABELS,
    LABELS,
    st.lists(LABELS | st.text(st.characters(categories=["L", "N", "P", "Zs"]), max_size=4), max_size=3).map(" ".join),
    st.floats(0, 1e6),
    st.floats(-1e12, 1e12) | st.none(),
)


@pytest.mark.parametrize("format", ["csv", "parquet", "xlsx"])
@settings(max_examples=10, phases=["generate"])
@given(rows=st.lists(ROWS, min_size=1, max_size=6))
def test_write_then_read_gives_the_same_table(tmp_path_factory, format, rows):
    folder = tmp_path_factory.mktemp("result")
    rows = [*rows, ("d", "A", "some words", 0.5, 1.0)]  # a table with no words at all is refused
    table = pd.DataFrame(rows, columns=["dialogue", "speaker", "text", "start", "score"]).astype({"score": float})
    first = infotalk.read(table, output=folder, format=format, quiet=True).utterances
    for source in (folder, folder / f"utterances.{format}"):
        again = infotalk.read(source).utterances
        # A workbook holds 15 digits.
        exactness = {"rtol": 1e-14} if format == "xlsx" else {"check_exact": True}
        pd.testing.assert_frame_equal(again, first, check_dtype=False, **exactness)


RECORDS = [{"speaker": "A", "word": "go", "start": 0.5, "end": 1}, {"speaker": "B", "word": "ok", "start": 2, "end": 3}]
CSV = 'dialogue,speaker,start,end,text,n\nd,A,0.5,1:01,"go, [laughs] été",1\nd,B,62,63,okay,2\n'
SAMPLES = {
    "t.csv": CSV,
    "t.tsv": CSV.replace(",", "\t"),
    "t.json": json.dumps(RECORDS),
    "whisper.json": json.dumps(WHISPER),
    "utterances.jsonl": json_lines({"conversation_id": 1, "speaker": "A", "text": "go", "reply-to": None, "meta": {}}),
    "t.xlsx": xlsx(S=[["speaker", "text", "start"], ["A", "go", 1.5]]),
    "t.parquet": pd.DataFrame(RECORDS).to_parquet(),
    "t.cha": chat("*A:\t<I go> [/] I go@s [x 2] . •1_900•", "%mor:\tpro|I v|go .", "*B:\t[- spa] &-um sí ?"),
    "t.TextGrid": textgrid(("A", [(0, 1, "go left")]), ("A - words", [(0, 0.5, "go"), (0.5, 1, "left")]), short=True),
    "t.eaf": eaf(
        [0, None, 900], ('TIER_ID="A"', [("a", 0, 2, "go")]), ('TIER_ID="w" PARENT_REF="A"', [("r", "a", "x")])
    ),
    "t.vtt": vtt("<v A>go &amp; stop", "B: okay"),
    "t.stm": "d 1 A 0.5 1 go left\nd 1 B 2 3 okay\n",
    "t.words": "0 0.5 #\n0.5 1 go\n",
    "t.txt": "[00:01] A: go left\n[00:03] B: okay\n",
    "q1.txt": "Found 2 args.\nObservation: q1; Result size: 1; atts: 2\nwho\t$m\t\ng\tgo \t\n",
    "t.docx": docx(paragraph("A: go") + paragraph("B: okay")),
    "chat.txt": "1/2/20, 09:01 - A: go left\n1/2/20, 09:04 - B: okay\n",
    "bare.tsv": "0.5\t1.5\tA\tgo left\n2\t3\tB\tall right\n",
    "log.json": json.dumps([{"id": 1, "log": [{"author": {"name": "A"}, "content": [{"text": "go"}], "ts": 2e9}]}]),
    "t.exb": '<t><tli id="a" time="0"/><tli id="b"/>'
    '<tier speaker="A" type="t"><event start="a" end="b">go</event></tier></t>',
    "tei.xml": '<TEI><timeline><when xml:id="a" interval="1.5"/></timeline><u who="#A" start="#a">go</u></TEI>',
    "t.trs": '<Trans><Section><Turn speaker="a b" endTime="2">'
    '<Sync time="1"/>go<Who nb="2"/>ok</Turn></Section></Trans>',
    "t.conllu": "# speaker = A\n1\tgo\t_\tVERB\t_\t_\t_\t_\t_\tAlignBegin=10|AlignEnd=400\n",
    "line.txt": "Sun, 3/4/2018\n09:15\tA\tgo left\n09:16\tB\tokay\n",
    "t.zip": zipped({"t.csv": CSV}),
    **nxt("g", [("tu", 0, 1, "go"), ("sil", 1, 2, "")], [("instruct", 0, 1)]),
}
INSERTS = [*(bytes([byte]) for byte in b"\"',;\t\n\r:<>[]{}-.09e \0\xff"), b"null", b"1e999", b"\\ud800", b"9" * 30]


def damaged(data, rng):
    at, other = sorted(rng.randrange(len(data) + 1) for _ in range(2))
    insert = rng.choice(INSERTS)
    changes = [
        b"",
        insert + data[at:],
        insert + data[at + 1 :],
        data[at + 1 :],
        data[other:],
        data[at:other] + data[at:],
    ]
    return data[:at] + rng.choice(changes)


def check_damage(folder, name, seeds):
    write(folder, SAMPLES)
    source = folder / ("moves" if name.endswith(".xml") else name)
    data = (folder / name).read_bytes()
    assert len(infotalk.read(source).utterances)
    for seed in seeds:
        (folder / name).write_bytes(damaged(data, random.Random(f"{name}{seed}")))
        try:
            result = infotalk.read(source, unit="turn" if seed % 4 == 0 else "as-is")
        except InfotalkError:
            continue
        assert result.findings()
        if "text" in result.utterances:
            assert len(result.words) == count_words(result.utterances["text"]).sum()


@pytest.mark.parametrize("name", SAMPLES)
def test_a_damaged_file_gives_a_result_or_our_own_error(tmp_path, name):
    check_damage(tmp_path, name, range(16))
