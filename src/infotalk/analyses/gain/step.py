"""The `gain` step."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from infotalk.analyses.gain.formulas import (
    adjust_gain,
    draw_own_contexts,
    draw_pseudo_contexts,
    gain_given,
    summarise_gain,
)
from infotalk.analyses.gain.intervals import gain_by_switch, pseudo_control
from infotalk.analyses.gain.languages import has_languages
from infotalk.analyses.gain.spec import Gain, GainOptions
from infotalk.analyses.information.costs import gain_time
from infotalk.analyses.information.step import spoken_utterances
from infotalk.catalogue.declarations import NEEDS_TEXT
from infotalk.corpus.arrays import firsts_of, ranges
from infotalk.engine.chunks import Frames, map_chunks
from infotalk.engine.run import Run
from infotalk.errors import NeedsTextError, NotApplicableError, Note
from infotalk.models.neural.causal import shared_tokenizer
from infotalk.models.neural.gain import MOST_TOKENS, GainModel
from infotalk.models.neural.loading import find_model, model_kind
from infotalk.models.neural.tokens import Tokens, Vocabulary
from infotalk.options.running import DeviceOptions
from infotalk.stats.intervals import FEWEST_RESAMPLED
from infotalk.store.records import at_revision
from infotalk.store.tables import KEYS

_CHUNK_POSITIONS = 150_000  # about a minute of two cores


@dataclass(frozen=True)
class _Pairs:
    """Pairs of utterances, by their numbers among those with words."""

    tokens: Tokens
    contexts: np.ndarray
    targets: np.ndarray

    @property
    def lengths(self) -> np.ndarray:
        return self.tokens.counts[self.targets].clip(max=MOST_TOKENS)

    def frame(self) -> pd.DataFrame:
        """Each pair's clipped token ids, as bytes, which hash and sort."""
        ids, ends, counts = self.tokens.ids.astype(np.int32), np.cumsum(self.tokens.counts), self.tokens.counts
        seen = counts[self.contexts].clip(max=MOST_TOKENS)
        spans = {"context": (ends[self.contexts] - seen, seen), "target": ((ends - counts)[self.targets], self.lengths)}
        packed = {
            name: [ids[at : at + n].tobytes() for at, n in zip(*span, strict=True)] for name, span in spans.items()
        }
        return pd.DataFrame({"n_context": seen, "n_target": self.lengths, **packed})


def _positions(pairs: pd.DataFrame) -> pd.Series:
    """What each pair costs a masked model: two inputs a target token."""
    return 2 * pairs["n_target"] * (pairs["n_context"] + pairs["n_target"] + 3)


def _gain_chunk(model: GainModel, chunk: pd.DataFrame) -> Frames:
    ids = chunk[["context", "target"]].map(lambda packed: np.frombuffer(packed, np.int32).astype(np.int64))
    return {"tokens": pd.DataFrame({"ig": model.gains(list(ids.itertuples(index=False, name=None)))})}


def _measure(run: Run, model: GainModel, pairs: _Pairs, identity: dict[str, str]) -> np.ndarray:
    """Each target token's gain, in the pairs' order.

    Without its context, an input depends only on the two lengths and the target's opening. Sorting the
    whole corpus by these brings equal inputs into one chunk, where they are run once.
    """
    ordered = pairs.frame().sort_values(["n_context", "n_target", "target"], kind="stable")
    chunks = [chunk for _, chunk in ordered.groupby(_positions(ordered).cumsum() // _CHUNK_POSITIONS)]
    done = map_chunks(run, "gain", partial(_gain_chunk, model), chunks, identity, lambda one: _positions(one).sum())
    lengths, gains = pairs.lengths, np.empty(pairs.lengths.sum())
    places = ranges(firsts_of(lengths)[ordered.index], lengths[ordered.index])
    gains[places] = np.concatenate([frames["tokens"]["ig"] for frames in done])
    return gains


def _token_table(spoken: pd.DataFrame, pairs: _Pairs, vocabulary: Vocabulary) -> pd.DataFrame:
    """A row for each target token. `word` is the row of `words` that it opens, or -1."""
    tokens, lengths = pairs.tokens, pairs.lengths
    index = ranges(firsts_of(tokens.counts)[pairs.targets], lengths)
    distinct, codes = np.unique(tokens.ids[index], return_inverse=True)
    spell = vocabulary.backend.decode_batch(distinct[:, None].tolist(), skip_special_tokens=False)
    word, first_words = tokens.first_word[index], firsts_of(tokens.word_counts)
    table = spoken[["dialogue", "position", "speaker"]].take(np.repeat(pairs.targets, lengths)).reset_index(drop=True)
    return table.assign(
        context_speaker=spoken["speaker"].array.take(np.repeat(pairs.contexts, lengths)),
        token_index=ranges(np.ones_like(lengths), lengths),
        token=pd.array(spell, dtype="str").take(codes),
        word_index=word - np.repeat(first_words[pairs.targets], lengths) + 1,
        word=np.where(word > tokens.last_word[index - 1], word, -1),
    )


def _add_switches(run: Run, table: pd.DataFrame) -> pd.DataFrame:
    run.need("languages", told=True)
    keys = KEYS["utterances"]
    table = table.merge(run.utterances[[*keys, "switch_in_context"]], "left", on=keys)
    table["is_switch"] = (table["word"] >= 0) & run.tables["words"]["is_switch"].to_numpy()[table["word"]]
    run.put("switches", cells := gain_by_switch(table, run.rng("switches")))
    if cells["low"].isna().any():
        run.note([Note("intervals", "switches", f"a cell's tokens come from fewer than {FEWEST_RESAMPLED} dialogues")])
    return table


def add_gain(run: Run) -> Gain:
    """Add `tokens`, gain by utterance, speaker and dialogue, its control, and `switches` if languages are tagged."""
    options, hardware, spoken = run.options(GainOptions), run.options(DeviceOptions), spoken_utterances(run)
    dialogues = pd.factorize(spoken["dialogue"])[0]
    targets = np.flatnonzero(np.diff(dialogues) == 0) + 1
    if not len(targets):
        raise NotApplicableError("gain needs a dialogue with two utterances that have words")
    source = find_model(options.model)
    model, tokenizer = GainModel(source, model_kind(source), hardware), shared_tokenizer(source)
    vocabulary = Vocabulary(tokenizer, len(tokenizer))
    tokens = vocabulary.tokenise(spoken["text"])
    real = _Pairs(tokens, targets - 1, targets)

    rng = run.rng("gain")
    sample = np.sort(rng.permutation(len(targets))[: options.pseudo_pairs if dialogues.any() else 0])
    sizes, speakers = tokens.counts.clip(max=MOST_TOKENS), pd.factorize(spoken["speaker"])[0]
    others = draw_pseudo_contexts(dialogues, sizes, real.contexts[sample], rng)
    own = draw_own_contexts(dialogues, speakers, sizes, real.contexts[sample], rng)
    both = _Pairs(tokens, np.concatenate([real.contexts, others, own]), np.append(targets, np.tile(targets[sample], 2)))
    identity = {"name": source.name, "kind": model.kind, "revision": source.revision, "precision": hardware.precision}
    ig, controls = np.split(_measure(run, model, both, identity), [real.lengths.sum()])

    table = _token_table(spoken, real, vocabulary).assign(ig=ig)
    table = table.assign(
        ig_adjusted=adjust_gain(table["ig"], table["token_index"]), ig_pseudo=np.nan, ig_shuffled=np.nan
    )
    sampled = ranges(firsts_of(real.lengths)[sample], real.lengths[sample])
    table.loc[sampled, ["ig_pseudo", "ig_shuffled"]] = controls.reshape(2, -1).T
    if len(sample):
        run.put("gain_control", pseudo_control(table.dropna(subset="ig_pseudo")))
    elif options.pseudo_pairs:
        run.note([Note("pseudo control", "gain", "it needs a second dialogue to draw contexts from")])
    if has_languages(run):
        table = _add_switches(run, table)
    for name in ("utterances", "speakers", "dialogues"):
        run.add_measures(name, summarise_gain(table, KEYS[name]))
    run.add_measures("speakers", gain_given(table))
    run.put("tokens", table.drop(columns=["word", "context_speaker"]))
    return {"model": identity, "signature": {"gain_model": at_revision(identity)}}


def decline_unasked(run: Run) -> None:
    """Why `analyze` measures no gain without `--gain`."""
    if run.asks_for("gain"):
        return
    if "text" not in run.utterances:
        raise NeedsTextError(NEEDS_TEXT)
    raise NotApplicableError(f"it is slow, {gain_time(run)}: --gain")
