"""An invented measure of utterances."""

from infotalk.steps.utterance_measures import add_utterance_measures


def add_questions(run):
    run.require_text("counting questions")
    add_utterance_measures(
        run, run.utterances["text"].str.contains(r"\b(?:which|where|what|how)\b").to_frame("question")
    )
