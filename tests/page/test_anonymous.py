"""`--no-text`: every word, name, label and path of the input carries a mark, and none may reach the report."""

import json
import re
from pathlib import Path

import pandas as pd
import pytest
import soundfile
from matplotlib.text import Text
from synthetic_speech import RATE, dialogue

import infotalk
from infotalk.catalogue.registry import STEPS
from infotalk.page.anonymous import Aliases, anonymous_record, anonymous_tables
from infotalk.report import contents, style
from infotalk.store.tables import Tables

pytestmark = pytest.mark.slow

EXAMPLES = Path(__file__).parents[2] / "examples"
MARK = "zqx"


def marked(column):
    return column.astype("str").str.replace(r"\S+", rf"\g<0>{MARK}", regex=True)


@pytest.fixture(scope="module")
def analysed(tmp_path_factory, tiny_model):
    """The result, the page without its images, and the text of each figure that was saved."""
    root = tmp_path_factory.mktemp(MARK)
    (talks := root / "talks").mkdir()
    for number, path in enumerate(sorted((EXAMPLES / "talks").glob("*.csv"))):
        table = pd.read_csv(path).assign(act=lambda rows: rows["text"].str.len() > 20)
        table["participant"] = table["speaker"] + str(number)
        table["language"] = ["eng" if row % 5 else "spa" for row in table.index]
        table["move"] = [f"rare{number}" if row == 0 else "ask ; joke" if row % 3 else "tell" for row in table.index]
        table["move"] = table["move"].str.replace(r"\w+", rf"\g<0>{MARK}", regex=True)
        labels = ["speaker", "participant", "topic", "act", "text"]
        table.assign(**table[labels].apply(marked)).to_csv(talks / f"{path.stem}{MARK}.csv", index=False)
    spoken, sound = dialogue(f"aloud{MARK}", n_turns=8)
    spoken.assign(speaker=marked(spoken["speaker"])).to_csv(talks / f"aloud{MARK}.csv", index=False)
    soundfile.write(talks / f"aloud{MARK}.wav", sound, RATE)
    (talks / f"stray{MARK}.pdf").write_bytes(b"%PDF")
    facts = pd.read_csv(EXAMPLES / "conditions.csv")
    facts.assign(dialogue=marked(facts["dialogue"]), condition=marked(facts["condition"])).to_csv(
        root / "facts.csv", index=False
    )
    (model := root / "model").symlink_to(tiny_model()[0], target_is_directory=True)
    drawn = []

    def keep_texts(figure, stem):
        drawn.append(texts_of(figure))
        stem.with_suffix(".png").touch()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(style, "save", keep_texts)
        result = infotalk.analyze(
            talks,
            output=root / "results",
            no_text=True,
            model=model,
            gain_model=model,
            pseudo_pairs=20,
            metadata=root / "facts.csv",
            target="condition",
            by="condition,role",
            codes="act,move",
            by_label="act,topic,speaker",
            exclude=f"speaker=Z{MARK}",
            tagger="none",
            draws=5,
            permutations=5,
            quiet=True,
        )
    return result, (root / "results" / "report.html").read_text("utf-8"), drawn


def texts_of(figure):
    for axes in figure.axes:  # ticks get their text only when asked
        axes.get_xticklabels(), axes.get_yticklabels()
    return " ".join(text.get_text() for text in figure.findobj(Text))


def test_nothing_of_the_input_is_in_the_page_or_a_figure(analysed):
    result, page, drawn = analysed
    assert set(contents.present(result.run)) == {name for name in STEPS if STEPS[name].section} - {
        "training",
        "perplexity",
        "couple",
        "robustness",
    }
    assert MARK in " ".join(result.findings()) and MARK in result.signature and MARK in result.notes.to_string()
    assert not re.findall(rf".{{0,40}}{MARK}", page + " ".join(drawn), re.IGNORECASE)
    assert "speaker 1" in " ".join(drawn) and "holds no words" in page


def test_word_bits_are_left_out_since_they_would_give_the_words_away(analysed):
    data = json.loads(re.search(r'application/json">(.*?)</script>', analysed[1])[1])
    assert all(not {"words", "bits"} & set(one) for one in data["dialogues"])


def test_the_findings_differ_only_in_their_names(analysed):
    """A term of ours that was taken for a name would silently change a sentence."""
    result = analysed[0]
    aliases, record = Aliases(result.utterances, result.run["details"]), anonymous_record(result.run)
    tables = anonymous_tables(result.tables, aliases)
    real, hidden = contents.findings(result.tables, result.run), contents.findings(tables, record)
    assert list(real) == list(hidden)
    for section in real:
        for line, hidden_line in zip(real[section], hidden[section], strict=True):
            assert line == hidden_line or MARK in line.text
            assert re.findall(r"\d\.\d+", line.text) == re.findall(r"\d\.\d+", hidden_line.text), hidden_line.text


def test_the_aliases_table_is_the_key(analysed):
    key = analysed[0].aliases.set_index("alias")["name"]
    assert key["dialogue 2"] == analysed[0].dialogues["dialogue"][1]


def test_a_column_that_is_not_known_to_be_ours_is_replaced():
    utterances = pd.DataFrame({"speaker": ["x", "y", "x"], "participant": [17, 4, 17], "model": ["a", None, "b"]})
    tables = Tables({"utterances": utterances, "new": pd.DataFrame({"who": ["y"], "speaker_b": ["y"], "n": [3]})})
    hidden = anonymous_tables(tables, Aliases(utterances))
    assert hidden["utterances"].iloc[2].tolist() == ["speaker 1", "participant 1", "model 2"]
    assert hidden["new"].iloc[0].tolist() == ["who 1", "speaker 2", 3]
