"""Conditions that cannot be told from the few people who gave them."""

import numpy as np
import pandas as pd

import infotalk


def test_a_doctor_for_each_condition_is_named_as_the_obstacle():
    dialogue, is_doctor = np.repeat(np.arange(20), 2), np.tile([True, False], 20)
    columns = {
        "dialogue": dialogue,
        "speaker": np.where(is_doctor, "doctor", "patient"),
        "participant": np.where(is_doctor, dialogue % 2, 2 + dialogue),
        "condition": np.array(["x", "y"])[dialogue % 2],
        "value": np.random.default_rng(0).normal(size=20)[dialogue],
    }
    claims = infotalk.compare(pd.DataFrame(columns), by="condition", measures="value", quiet=True).claims
    claim = claims.query("measure == 'value'").iloc[0]
    assert claim["verdict"] == "untested" and "its own one or two people" in claim["why"]
