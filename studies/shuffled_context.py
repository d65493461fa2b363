"""How well the shuffle control of `trends` stands in for scoring shuffled talk again with a contextual model.

python studies/shuffled_context.py SCORED_FOLDER

SCORED_FOLDER is what `infotalk score` wrote with a model that uses context. Every sixth dialogue is shuffled,
segmented and scored again by that model, and the slope in the topic is fitted on three sets of values.
"""

import sys

import numpy as np
import pandas as pd

import infotalk
from infotalk.measures.dynamics.cohesion import cohesion
from infotalk.measures.dynamics.episodes import places
from infotalk.measures.dynamics.familiarity import familiarity
from infotalk.measures.dynamics.stream import encode_stream
from infotalk.stats.trends import in_new_contexts


def main(folder):
    scored = infotalk.load(folder)
    table, rng = scored.utterances.query("n_words > 0"), np.random.default_rng(0)
    talk = encode_stream(table)[0]
    orders = [talk.shuffled_order(rng) for _ in range(8)]
    moved = [familiarity(talk.take(order))[np.argsort(order)] for order in orders]
    table = table.assign(predicted=next(in_new_contexts(table["h_context_norm"].to_numpy(), familiarity(talk), moved)))
    talk = talk.take(orders[0])
    rows = table.iloc[orders[0]].assign(topic_position=places(cohesion(talk), talk.speaker)[0])[talk.dialogue % 6 == 0]
    again = infotalk.score(rows[["dialogue", "speaker", "text"]], model=scored.run["model"]["name"]).utterances
    values = {
        "scored again": again["h_context"].to_numpy() * rows["h_context_norm"] / rows["h_context"],
        "predicted, as in the control": rows["predicted"],
        "carried over unchanged": rows["h_context_norm"],
    }
    course = rows[["dialogue", "speaker", "topic_position"]]
    fits = {name: infotalk.trends(course.assign(value=value)).trends for name, value in values.items()}
    print(pd.concat(fits).query("model == 'topic' and term == 'log_position'")[["estimate", "se", "n_dialogues"]])


if __name__ == "__main__":
    main(*sys.argv[1:])
