"""Follow a call as it runs, and warn when the forecast turns bad.

The twelve invented dialogues are far too few to predict from. This shows the steps, to copy for calls of your own.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import infotalk

HERE = Path(__file__).parent
NEW = "router"
USUAL = 2  # the median number of errors in the earlier calls

# Once: fit a predictor on earlier calls, for each length at which the forecast should be brought up to date.
with TemporaryDirectory() as folder:
    infotalk.predict(
        [path for path in sorted((HERE / "talks").iterdir()) if path.stem != NEW],
        outcomes=HERE / "outcomes.csv",
        first="10u,20u",
        tagger="none",
        permutations=0,
        draws=0,
        no_figures=True,
        quiet=True,
        output=folder,
    )
    call = infotalk.live(predictor=Path(folder, "predictor"))

# For each call: the utterances would come from a speech recogniser or a chat.
for said in pd.read_csv(HERE / "talks" / f"{NEW}.csv").itertuples():
    row = call.add(said.speaker, said.text, said.start, said.end)
    if row["flag"] is None and row["predicted"] > USUAL:
        print(
            f"Warning at {said.end:.0f} s: {row['predicted']:.1f} errors expected "
            f"(95% interval {row['predicted_low']:.1f} to {row['predicted_high']:.1f})"
        )
        break
else:
    print("No warning.")
