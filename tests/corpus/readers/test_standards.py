"""The field's own standards, and fixed exports with all the keys that their makers document."""

import json

import pytest
from transcripts import notes, read, rows

from infotalk.errors import InputError

TIMED = [("AN", "shall we plant", 1, 3), ("BO", "yes please", 4, 6)]
ISO_TEI = """<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><profileDesc><particDesc>
<person xml:id="SPK0" n="AN"/><person xml:id="SPK1" n="BO"/></particDesc></profileDesc></teiHeader>
<text xml:lang="en-GB"><timeline unit="s"><when xml:id="T0"/><when xml:id="T1" interval="1" since="#T0"/>
<when xml:id="T2" interval="2" since="#T1"/><when xml:id="T3" interval="4" since="T0"/>
<when xml:id="T4" absolute="00:00:06"/></timeline><body>
<annotationBlock who="#SPK0" start="#T1" end="#T2"><u><seg><w>shall</w><w>we</w><pause dur="PT0.4S"/>
<w>pl<anchor synch="#T2"/>ant</w></seg></u><spanGrp type="de"><span>pflanzen wir</span></spanGrp></annotationBlock>
<incident><desc>door closes</desc></incident>
<u who="SPK1"><anchor synch="#T3"/><choice><orig>yes</orig><reg>yeah</reg></choice><vocal><desc>hums</desc></vocal>
<unclear>please</unclear><anchor synch="#T4"/></u></body></text></TEI>"""
FOLKER = """<folker-transcription><speakers><speaker speaker-id="AN"/><speaker speaker-id="BO"/></speakers>
<timeline><timepoint timepoint-id="a" absolute-time="1.0"/><timepoint timepoint-id="b" absolute-time="3.0"/>
<timepoint timepoint-id="c" absolute-time="4.0"/><timepoint timepoint-id="d" absolute-time="6.0"/></timeline>
<contribution speaker-reference="AN" start-reference="a" end-reference="b" parse-level="2"><w>shall</w>
<breathe type="in" length="1"/><uncertain><w>we</w><alternative><w>he</w></alternative></uncertain>
<w>pl<time timepoint-reference="b"/>ant</w><non-phonological description="coughs"/></contribution>
<contribution start-reference="b" end-reference="c"><pause duration="1.0"/></contribution>
<contribution speaker-reference="BO" start-reference="c" end-reference="d" parse-level="1">
<unparsed>yes (0.3) <time timepoint-reference="d"/>please</unparsed></contribution></folker-transcription>"""
TRANSCRIBER = """<?xml version="1.0" encoding="ISO-8859-1"?><!DOCTYPE Trans SYSTEM "trans-14.dtd">
<Trans><Topics><Topic id="to1" desc="été"/></Topics>
<Speakers><Speaker id="spk1" name="AN"/><Speaker id="spk2" name="BO"/></Speakers><Episode>
<Section type="report" topic="to1" startTime="0" endTime="6"><Turn startTime="0" endTime="1"><Sync time="0"/></Turn>
<Turn speaker="spk1" startTime="1" endTime="4"><Sync time="1"/>shall <Event desc="b" type="noise"/>we plant
<Sync time="3"/></Turn>
<Turn speaker="spk1 spk2" startTime="4" endTime="6"><Sync time="4"/><Who nb="1"/><Who nb="2"/>yes
<Comment desc="far away"/>please</Turn></Section></Episode></Trans>""".encode("latin-1")


def sentence(comments, *tokens):
    return comments + "".join(f"{n}\t{form}\t_\t{pos}\t_\t_\t_\t_\t_\t{misc}\n" for n, form, pos, misc in tokens) + "\n"


CONLLU = sentence(
    "# speaker = AN\n",
    (1, "shall", "AUX", "AlignBegin=1000|AlignEnd=1500"),
    (2, "we", "PRON", "_"),
    (3, "plant", "VERB", "AlignBegin=2000|AlignEnd=3000"),
) + sentence(
    "# speaker_id = BO\n# text = yes please\n",
    ("1-2", "yes", "_", "AlignBegin=4000|AlignEnd=5000"),
    (1, "ye", "INTJ", "_"),
    (2, "s", "X", "_"),
    ("2.1", "do", "VERB", "_"),
    (3, "please", "ADV", "AlignBegin=5000|AlignEnd=6000"),
)


@pytest.mark.parametrize(
    ("name", "content"),
    [("t.xml", ISO_TEI), ("t.flk", FOLKER), ("t.xml", FOLKER), ("t.trs", TRANSCRIBER), ("t.conllu", CONLLU)],
    ids=["TEI", "FOLKER", "FOLKER as XML", "Transcriber", "CoNLL-U"],
)
def test_each_standard_gives_the_same_talk(tmp_path, name, content):
    assert rows(read(tmp_path, name, content), "speaker", "text", "start", "end") == TIMED


def test_what_else_the_standards_say_is_kept(tmp_path):
    assert read(tmp_path, "t.xml", ISO_TEI).run["details"]["corpus"]["language"] == "en"
    assert set(read(tmp_path, "t.trs", TRANSCRIBER).utterances["topic"]) == {"été"}
    assert list(read(tmp_path, "t.conllu", CONLLU).words["pos"]) == ["AUX", "PRON", "VERB", "INTJ", "ADV"]


def test_parlamint_gives_speeches_without_the_clerks_notes(tmp_path):
    speeches = (
        '<note type="speaker">Lind:</note><u who="#Lind"><seg>Good day.</seg><note>Applause</note><seg>Sit.</seg></u>'
        '<u who="#Holt"><seg><s><w join="right">No</w><pc>.</pc><linkGrp><link/></linkGrp></s></seg></u>'
    )
    result = read(tmp_path, "t.xml", f"<TEI><text><body><div>{speeches}</div></body></text></TEI>")
    assert rows(result) == [("Lind", "Good day. Sit."), ("Holt", "No.")]
    assert "2 in the transcriber's comments" in notes(result)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [("t.xml", "<TEI><text><p>prose</p></text></TEI>", "no speech"), ("t.conllu", "1\tgo\n", "line 1: not a token")],
)
def test_a_file_of_a_standard_without_its_speech_gets_a_message(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, name, content)


def words(turn, make):
    _, text, start, end = turn
    step = (end - start) / len(text.split())
    return [make(word, start + n * step, start + (n + 1) * step) for n, word in enumerate(text.split())]


def each(make):
    return [make(number, turn) for number, turn in enumerate(TIMED)]


def azure_span(start, end):
    ticks = {"offsetInTicks": start * 1e7, "durationInTicks": (end - start) * 1e7}
    return {"offset": f"PT{start}S", "duration": f"PT{end - start}S", **ticks}


def azure_milliseconds(start, end):
    return {"offsetMilliseconds": round(start * 1000), "durationMilliseconds": round((end - start) * 1000)}


def google_words(turn, tag):
    def time(seconds):
        return {"seconds": str(int(seconds)), "nanos": round(seconds % 1 * 1e9)}

    return words(turn, lambda w, s, e: {"word": w, "startTime": time(s), "endTime": time(e), "speakerTag": tag})


def amazon_items(turn):
    return words(
        turn,
        lambda w, s, e: {
            "type": "pronunciation",
            "start_time": f"{s:.3f}",
            "end_time": f"{e:.3f}",
            "alternatives": [{"confidence": "0.9", "content": w}],
        },
    )


GOOGLE_ALL = google_words(TIMED[0], 1) + google_words(TIMED[1], 2)
SERVICES = {
    "Azure batch": {
        "source": "t.wav",
        "timestamp": "2020-01-01T00:00:00Z",
        **azure_span(0, 6),
        "combinedRecognizedPhrases": [{"channel": 0, "lexical": "all", "itn": "all", "display": "All."}],
        "recognizedPhrases": each(
            lambda n, turn: {
                "recognitionStatus": "Success",
                "channel": 0,
                "speaker": n + 1,
                **azure_span(*turn[2:]),
                "nBest": [
                    dict.fromkeys(["lexical", "itn", "maskedITN", "display"], turn[1])
                    | {"confidence": 0.9, "words": words(turn, lambda w, s, e: {"word": w, **azure_span(s, e)})}
                ],
            }
        ),
    },
    "Azure fast": {
        "durationMilliseconds": 6000,
        "combinedPhrases": [{"text": "All."}],
        "phrases": each(
            lambda n, turn: {
                "channel": n,
                **azure_milliseconds(*turn[2:]),
                "text": turn[1],
                "words": words(turn, lambda w, s, e: {"text": w, **azure_milliseconds(s, e)}),
                "locale": "en-US",
                "confidence": 0.9,
            }
        ),
    },
    "Google": {
        "name": "1",
        "metadata": {"progressPercent": 100},
        "done": True,
        "response": {
            "results": [
                {"alternatives": [], "channelTag": 0, "resultEndTime": {"seconds": "0"}, "languageCode": "en-us"},
                {"alternatives": [{"transcript": TIMED[0][1], "words": google_words(TIMED[0], 0)}], "channelTag": 0},
                {
                    "alternatives": [{"transcript": TIMED[1][1], "confidence": 0.9, "words": GOOGLE_ALL}],
                    "channelTag": 0,
                },
            ],
            "totalBilledTime": {"seconds": "15"},
        },
    },
    "Deepgram": {
        "metadata": {"request_id": "1", "duration": 6, "channels": 2},
        "results": {
            "channels": each(
                lambda n, turn: {
                    "alternatives": [
                        {
                            "transcript": turn[1],
                            "confidence": 0.9,
                            "words": words(
                                turn,
                                lambda w, s, e: {"word": w, "start": s, "end": e, "speaker": 0, "punctuated_word": w},
                            ),
                        }
                    ]
                }
            )
        },
    },
    "ElevenLabs": {
        "transcripts": each(
            lambda n, turn: {
                "language_code": "eng",
                "language_probability": 0.9,
                "channel_index": n,
                "text": turn[1],
                "words": words(turn, lambda w, s, e: {"text": w, "start": s, "end": e, "type": "word", "logprob": 0}),
            }
        )
    },
    "Amazon": {
        "jobName": "t",
        "status": "COMPLETED",
        "results": {
            "transcripts": [{"transcript": "all"}],
            "channel_labels": {
                "number_of_channels": 2,
                "channels": each(lambda n, turn: {"channel_label": f"ch_{n}", "items": amazon_items(turn)}),
            },
            "items": amazon_items(TIMED[0]) + amazon_items(TIMED[1]),
        },
    },
}


@pytest.mark.parametrize("name", SERVICES)
def test_each_service_gives_two_speakers_and_each_word_once(tmp_path, name):
    result = read(tmp_path, "t.json", json.dumps(SERVICES[name]))
    assert rows(result, "text", "start", "end") == [turn[1:] for turn in TIMED]
    assert result.utterances["speaker"].nunique() == 2


def test_chatgpt_is_read_along_its_last_branch_without_tools(tmp_path):
    def node(parent, role, text, recipient="all"):
        content = {"content_type": "text", "parts": [text]}
        message = {"author": {"role": role}, "create_time": 1.7e9, "content": content, "recipient": recipient}
        return {"parent": parent, "children": [], "message": message | {"weight": 1.0, "metadata": {}}}

    mapping = {
        "answer": node("found", "assistant", "Not today"),
        "root": {"parent": None, "children": ["ask"], "message": None},
        "ask": node("root", "user", "Will it rain"),
        "discarded": node("ask", "assistant", "Who knows"),
        "call": node("ask", "assistant", "search rain", recipient="web"),
        "found": node("call", "tool", "dry all week"),
    }
    chats = [{"title": "Rain", "id": name, "mapping": mapping, "current_node": "answer"} for name in "ab"]
    result = read(tmp_path, "conversations.json", json.dumps(chats))
    assert rows(result, "dialogue", "speaker", "text")[:2] == [
        ("a", "user", "Will it rain"),
        ("a", "assistant", "Not today"),
    ]
    assert result.run["details"]["corpus"]["words_left_out"] == {"model": 10, "branches": 4}
