"""An invented step with a table, a record and a section of its own."""

from infotalk.report.section import Section


def add_farewells(run):
    last = run.utterances.groupby("dialogue", sort=False)["text"].last().str.len().reset_index(name="farewell")
    run.put("farewells", last)
    run.add_columns("dialogues", last, "farewells")
    return {"longest": last["farewell"].max()}


SECTION = Section(lambda facts: [f"The longest farewell has {facts.details['farewells']['longest']} letters."])
