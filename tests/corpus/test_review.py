"""A result that cannot be right stops the run, and each mend that the message gives works."""

import re
import shlex

import pytest
from transcripts import advice, notes, read, rows, vtt, write

import infotalk
from infotalk.errors import InputError


def table(header, row, count=12):
    return header + "\n" + "".join(row(n) + "\n" for n in range(count))


DOUBTFUL = {
    "a speaker a row": (
        table("user,side,text", lambda n: f"u{n * 7},{'LR'[n % 2]},go {n}"),
        "a speaker of its own.*--columns speaker=side. To keep the speakers as they are: --columns speaker=user",
    ),
    "unused speakers": (
        table("Who's talking,text", lambda n: f"{'AB'[n % 2]},go on {n}"),
        'looks like speakers. If "Who\'s talking" says who speaks',
    ),
    "one participant": (
        table("participant,side,text", lambda n: f"p1,{'LR'[n % 2]},go on {n}"),
        "--columns speaker=side. If there is one speaker",
    ),
    "a mark for nobody": (
        table("speaker,player_id,text", lambda n: f"{['NA', 'p0', 'p0'][n % 3]},p{n % 3},go on {n}"),
        '"NA" would be a speaker.*--columns speaker=player_id',
    ),
    "a rival": (
        table("role,worker_id,text", lambda n: f"{['leads', 'follows', 'follows'][n % 3]},w{n % 3},go on {n}"),
        '"role" and "worker_id" disagree on who speaks',
    ),
    "sentences for speakers": (
        table("user,text", lambda n: f"where shall we plant bean {n}?,by the fence {n}"),
        "would be sentences.*--columns text=user,text",
    ),
    "times for speakers": (
        table("speaker,side,text", lambda n: f"0:{n % 3}5,{'LR'[n % 2]},go on {n}"),
        "dates or times.*--columns speaker=side",
    ),
    "hundreds": (table("speaker,text", lambda n: f"p{n // 2},go on {n}", 400), "would have 200 speakers"),
    "a reply left out": (
        table("text,reply", lambda n: f"where is bean {n},by the fence {n}"),
        '"reply" would not.*--columns text=text,reply',
    ),
    "several dialogues": (
        table("plot,speaker,start,text", lambda n: f"{n // 4},{'AB'[n % 2]},{n % 4}.5,go on {n}"),
        "seems to hold several.*--columns dialogue=plot",
    ),
    "turns in a cell": (
        table("n,text", lambda n: f"{n},go on {n} __eou__ all right __eou__"),
        '--turn-separator "__eou__"',
    ),
    "centiseconds": (
        table("speaker,text,start,end", lambda n: f"{'AB'[n % 2]},go on,{100 * n},{100 * n + 70}"),
        "a word would last 35 s. If they are in cs: --time-unit cs",
    ),
    "minutes": (
        table("speaker,text,start,end", lambda n: f"{'AB'[n % 2]},go on,{n / 60},{(n + 0.7) / 60}"),
        "--time-unit min",
    ),
    "starts alone": (table("speaker,text,start", lambda n: f"{'AB'[n % 2]},go on,{900 * n}"), "--time-unit ms"),
    "text and speaker": (
        table("key,side,words said", lambda n: f"k{n},{'LR'[n % 2]},go on {n}"),
        'was said: --columns "text=words said,speaker=side"',
    ),
}


@pytest.mark.parametrize("name", DOUBTFUL)
def test_each_mend_in_a_message_works(tmp_path, cli, name):
    content, message = DOUBTFUL[name]
    path = write(tmp_path, {"t.csv": content}) / "t.csv"
    status, _, said = cli("read", path)
    said = " ".join(said.split())
    assert status == 2 and re.search(message, said)
    for mend in re.findall(r': (--(?:"[^"]*"|[^."])*)', said):
        assert cli("read", path, *shlex.split(mend))[0] == 0
    with pytest.raises(InputError) as error:
        infotalk.read(path)
    assert advice(error.value)
    for options in advice(error.value):
        assert len(infotalk.read(path, **options).utterances)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("speaker,text\nA,\nB,...\n", "no utterance has a word"),
        ("speaker,text\nA,[silence]\nB,(0.5)\n", "no words are left"),
        ('speaker,text\nA,"[{""type"": ""text""}]"\n', "data, not speech"),
        (table("speaker,key", lambda n: f"{'AB'[n % 2]},k{n}"), 'speaker has "A", "B"; key has "k0", "k1"'),
    ],
)
def test_no_option_is_suggested_where_none_would_help(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, "t.csv", content)


def test_a_stated_unit_of_time_overrules_the_one_that_fits(tmp_path):
    content = "speaker,text,start,end\nA,go,100,600\nB,ok,900,1400\n"
    assert rows(read(tmp_path, "t.csv", content), "start", "end") == [(0.1, 0.6), (0.9, 1.4)]
    assert rows(read(tmp_path, "t.csv", content, time_unit="s"), "start", "end") == [(100, 600), (900, 1400)]


def test_one_talk_in_several_formats_is_read_once_from_the_fullest(tmp_path):
    files = {
        "a.txt": "A: go left\nB: okay\n",
        "a.vtt": vtt("A: go left", "B: okay"),
        "a.cc.vtt": vtt("go left", "okay"),
    }
    result = infotalk.read(write(tmp_path, files | {"b.txt": files["a.txt"].replace("left", "on")}))
    assert rows(result, "dialogue", "speaker", "start")[1:3] == [("a", "B", 2), ("b", "A", None)]
    assert notes(result).count("the same talk as a.vtt") == 2
