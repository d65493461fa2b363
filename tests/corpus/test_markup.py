"""Clean-up drops events and never a spoken word."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from transcripts import notes, rows

import infotalk
from infotalk.corpus.markup import even_spacing, without_markup

CASES = {
    "so [laughter] yes": "so yes",
    "{vocalsound} okay {disfmarker}": "okay",
    "<UNSURE>yes</UNSURE> <UNIN/> <laugh> then": "yes then",
    "well (0.5) no (.) maybe": "well no maybe",
    "[yeah] I kn[ow it] is": "yeah I know it is",
    "[I like music] [cross talk] [and cross]": "I like music and cross",
    "[clears throat] (laughs) *sighs* ((door slams)) [inaudible 00:01:02] [rires] hi": "hi",
    "(( maybe so )) {F uh } [laughter-yes]": "maybe so uh yes",
    "°so:::° ↑hi≈": "so hi",
    "Fine [laughter], thanks.": "Fine, thanks.",
    "Fine, [laughter], thanks, (sighs).": "Fine, thanks.",
    "[noise], yes. [cough]. <UNSURE>Left</UNSURE>?": "yes. Left?",
    'he said "[laughs] no [laughs]" (or <UNSURE>so</UNSURE>)': 'he said "no" (or so)',
    "tu viens [rire] ? ok {vocalsound} .": "tu viens ? ok .",
    "[laughter].": "",
    "it costs [noise] .5 more [laughs] :)": "it costs .5 more :)",
    "[Bo laughs] [door closes] [she laughs] #00:00:02-4#": "she laughs",
    "⌈2 we can ⌉2 go": "we can go",
    ".hhh we pla:nt (0.4) >the(h)m< no:w=": "we plant them now",
    "°h <<all> das IST_s;> (--) ja:=": "das IST_s; ja",
    "{F Uh, } [ we, + we ] did <laughter>. / <<dog barks>>": "Uh, we, we did.",
    "up&#8212;in town&hellip; you &amp; I": "up—in town… you & I",
    "le ba<teau demain>. <Ah bon>.": "le bateau demain. Ah bon.",
    "cool@s hola@s:spa {F euh} <v='il y a'>y a</v> non (?)": "cool hola euh y a non",
    "(10:30) so [1:02 - 1:05] we (00:15) go <00:01:02> on. (12:40) Yes": "so we go on. Yes",
    "so:: we::ll": "so well",
    "(H) ... we=ll, [2it's2] <X fine X> @@": "well, it's fine",
}
UNTOUCHED = [
    "it (the red one) is 20° at 10:30 :) <3",
    "a < b > c </script>",
    "<|endoftext|>",
    "g-- go * on",
    "take (2)",
    "use std::vector<int> or Data::Dumper",
    "the early one (10:30) suits me",
    "write to ana@s.org or bo@b-c.de, R&D; 10²",
    "Lehrer:innen: x = 3, a/b + c #1 (two clicks)",
    "so: hh is 5 > 4 and / or",
]


@pytest.mark.parametrize(("text", "spoken"), [*CASES.items(), *((text, text) for text in UNTOUCHED)])
def test_events_go_and_words_stay(text, spoken):
    assert without_markup(pd.Series([text], dtype="str"))[0].tolist() == [spoken]


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["go", "été", "нет", "I'm"]),
            st.sampled_from(["{}", "[{}]", "<B>{}</B>", "{} [noise]", "(.) {}"]),
        )
    )
)
def test_no_spoken_word_is_lost(marked):
    text = " ".join(form.format(word) for word, form in marked)
    assert without_markup(pd.Series([text], dtype="str"))[0][0].split() == [word for word, _ in marked]


@given(
    st.lists(st.sampled_from(["go", "été,", "no.", "why?", "(so)", '"it"']), min_size=1),
    st.lists(st.tuples(st.integers(0, 9), st.sampled_from(["[laughter]", "(0.5)", "{vocalsound}", "<unk>"]))),
)
def test_text_with_events_put_in_is_the_text_again(words, events):
    marked = list(words)
    for place, event in events:
        word = marked[place % len(words)]
        spoken = word.rstrip(",.?")
        marked[place % len(words)] = f"{spoken} {event}{word[len(spoken) :]}"
    assert without_markup(pd.Series([" ".join(marked)], dtype="str"))[0][0] == " ".join(words)


def test_a_notation_is_taken_out_only_of_the_dialogues_written_in_it():
    table = pd.DataFrame({"dialogue": list("aab"), "speaker": "A", "text": [".hh (.) no", "ye:s", "time:now = 3"]})
    assert list(infotalk.read(table).utterances["text"]) == ["no", "yes", "time:now = 3"]


@given(st.lists(st.text(" \t\n\r\u00a0\u2028aé’")), st.integers(0, 3))
def test_spacing_is_as_a_plain_loop_makes_it(texts, skip):
    halves = [pd.Series(half, dtype="str") for half in (texts, texts)]
    assert even_spacing(pd.concat(halves).iloc[skip:]).tolist() == [
        " ".join(text.split()) for text in (texts * 2)[skip:]
    ]


def test_the_original_is_kept_and_the_clean_up_can_be_turned_off():
    table = pd.DataFrame({"speaker": "A", "text": ["[laughter]", "[yeah] go"]})
    result = infotalk.read(table)
    assert rows(result, "text", "raw_text") == [("", "[laughter]"), ("yeah go", "[yeah] go")]
    assert "removed [laughter] (1)" in notes(result)
    assert "without the brackets: [yeah] (1)" in notes(result)
    for source in (table, result):
        assert list(infotalk.read(source, keep_markup=True).utterances["text"]) == list(table["text"])


def test_a_mark_that_is_common_inside_words_and_unknown_is_reported():
    def noted(text):
        return notes(infotalk.read(pd.DataFrame({"speaker": "A", "text": [f"{text} {n}" for n in range(9)]})))

    assert '"^" often stands inside words' in noted("the gar^den")
    assert not noted("it's a well-kept garden, see http://a.b/c_d")
