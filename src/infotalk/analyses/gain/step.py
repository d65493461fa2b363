"""The `gain` step, and its claims. Those are a step apart, since they are quick to make again and gain is not."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from infotalk.analyses.gain import formulas
from infotalk.analyses.gain.languages import has_languages
from infotalk.analyses.gain.spec import GAIN, SWITCH, GainOptions, GainRecord
from infotalk.analyses.information.costs import gain_time
from infotalk.analyses.information.step import spoken_utterances
from infotalk.catalogue.declarations import NEEDS_TEXT
from infotalk.corpus.arrays import firsts_of, ranges
from infotalk.engine.chunks import Frames, map_chunks
from infotalk.engine.run import Run
from infotalk.engine.units import conventions_of, independent_units
from infotalk.errors import NeedsTextError, NotApplicableError, Note
from infotalk.models.neural.causal import shared_tokenizer
from infotalk.models.neural.gain import MOST_TOKENS, GainModel
from infotalk.models.neural.loading import find_model, model_kind
from infotalk.models.neural.tokens import Tokens, Vocabulary
from infotalk.options.running import DeviceOptions
from infotalk.stats.claims import Claim
from infotalk.stats.controls import own_utterances, stranger_utterances
from infotalk.stats.intervals import FEWEST_RESAMPLED
from infotalk.stats.lines import centred
from infotalk.stats.units import Units, weakest
from infotalk.store.records import at_revision
from infotalk.store.tables import KEYS, SPEAKER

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
        ids = self.tokens.ids.astype(np.int32)

        def packed(starts: np.ndarray, counts: np.ndarray) -> list[bytes]:
            return [ids[start : start + count].tobytes() for start, count in zip(starts, counts, strict=True)]

        # A long context keeps its end, and a long target its opening.
        n_context = self.tokens.counts[self.contexts].clip(max=MOST_TOKENS)
        contexts = packed(np.cumsum(self.tokens.counts)[self.contexts] - n_context, n_context)
        targets = packed(firsts_of(self.tokens.counts)[self.targets], self.lengths)
        return pd.DataFrame({"n_context": n_context, "n_target": self.lengths, "context": contexts, "target": targets})


def _positions(pairs: pd.DataFrame) -> pd.Series:
    """What each pair costs a masked model: two inputs for each target token, each with three special tokens."""
    return 2 * pairs["n_target"] * (pairs["n_context"] + pairs["n_target"] + 3)


def _chunk_cost(chunk: pd.DataFrame) -> int:
    return int(_positions(chunk).sum())


def _gain_chunk(model: GainModel, chunk: pd.DataFrame) -> Frames:
    ids = chunk[["context", "target"]].map(lambda packed: np.frombuffer(packed, np.int32).astype(np.int64))
    return {"tokens": pd.DataFrame({"ig": model.gains(list(ids.itertuples(index=False, name=None)))})}


def _measure(run: Run, model: GainModel, *, pairs: _Pairs, identity: dict[str, str]) -> np.ndarray:
    """Each target token's gain, in the pairs' order.

    Without its context, an input depends only on the two lengths and the target's opening. Sorting the
    whole corpus by these brings equal inputs into one chunk, where they are run once.
    """
    ordered = pairs.frame().sort_values(["n_context", "n_target", "target"], kind="stable")
    chunks = [chunk for _, chunk in ordered.groupby(_positions(ordered).cumsum() // _CHUNK_POSITIONS)]
    done = map_chunks(run, "gain", partial(_gain_chunk, model), chunks=chunks, settings=identity, cost=_chunk_cost)
    lengths = pairs.lengths
    gains = np.empty(lengths.sum())
    places = ranges(firsts_of(lengths)[ordered.index], lengths[ordered.index])
    gains[places] = np.concatenate([frames["tokens"]["ig"] for frames in done])
    return gains


def _token_table(spoken: pd.DataFrame, pairs: _Pairs, vocabulary: Vocabulary) -> pd.DataFrame:
    """A row for each target token. `word` is the row of `words` that it opens, or -1."""
    tokens, lengths = pairs.tokens, pairs.lengths
    index = ranges(firsts_of(tokens.counts)[pairs.targets], lengths)
    distinct, codes = np.unique(tokens.ids[index], return_inverse=True)
    spellings = vocabulary.backend.decode_batch(distinct[:, None].tolist(), skip_special_tokens=False)
    word = tokens.first_word[index]
    table = spoken[["dialogue", "position", "speaker"]].take(np.repeat(pairs.targets, lengths)).reset_index(drop=True)
    return table.assign(
        context_speaker=spoken["speaker"].array.take(np.repeat(pairs.contexts, lengths)),
        token_index=ranges(np.ones_like(lengths), lengths),
        token=pd.array(spellings, dtype="str").take(codes),
        word_index=word - np.repeat(firsts_of(tokens.word_counts)[pairs.targets], lengths) + 1,
        word=np.where(word > tokens.last_word[index - 1], word, -1),
    )


def _add_switches(run: Run, table: pd.DataFrame) -> pd.DataFrame:
    run.need("languages", told=True)
    keys = KEYS["utterances"]
    table = table.merge(run.utterances[[*keys, "switch_in_context"]], "left", on=keys)
    table["is_switch"] = (table["word"] >= 0) & run.tables["words"]["is_switch"].to_numpy()[table["word"]]
    run.put("switches", cells := formulas.gain_by_switch(table, run.rng("switches")))
    if cells["low"].isna().any():
        run.note([Note("intervals", "switches", f"a cell's tokens come from fewer than {FEWEST_RESAMPLED} dialogues")])
    return table


def add_gain(run: Run) -> GainRecord:
    """Add `tokens`, gain by utterance, speaker and dialogue, its control, and `switches` if languages are tagged."""
    options, hardware = run.options(GainOptions), run.options(DeviceOptions)
    spoken = spoken_utterances(run)
    dialogues = pd.factorize(spoken["dialogue"])[0]
    targets = np.flatnonzero(np.diff(dialogues) == 0) + 1
    if not len(targets):
        raise NotApplicableError("gain needs a dialogue with two utterances that have words")
    source = find_model(options.model)
    model = GainModel(source, model_kind(source), hardware)
    tokenizer = shared_tokenizer(source)
    vocabulary = Vocabulary(tokenizer, len(tokenizer))
    tokens = vocabulary.tokenise(spoken["text"])
    real = _Pairs(tokens, targets - 1, targets)

    rng = run.rng("gain")
    n_sampled = options.pseudo_pairs if dialogues.any() else 0  # A pseudo context comes from a second dialogue.
    sample = np.sort(rng.permutation(len(targets))[:n_sampled])
    lengths = tokens.counts.clip(max=MOST_TOKENS)
    replaced = real.contexts[sample]
    conventions = conventions_of(run, spoken["dialogue"])
    pseudo = stranger_utterances(replaced, rng, dialogues=dialogues, lengths=lengths, conventions=conventions)
    shuffled = own_utterances(spoken.groupby(SPEAKER, sort=False).ngroup().to_numpy(), lengths, rng)[replaced]
    shuffled = np.where(shuffled == targets[sample], replaced, shuffled)  # a target is no context for itself
    contexts = np.concatenate([real.contexts, pseudo, shuffled])
    all_pairs = _Pairs(tokens, contexts, np.concatenate([targets, targets[sample], targets[sample]]))
    identity = {"name": source.name, "kind": model.kind, "revision": source.revision, "precision": hardware.precision}
    ig, controls = np.split(_measure(run, model, pairs=all_pairs, identity=identity), [real.lengths.sum()])

    table = _token_table(spoken, real, vocabulary).assign(ig=ig)
    table["ig_adjusted"] = formulas.adjust_gain(table["ig"], table["token_index"])
    table[["ig_pseudo", "ig_shuffled"]] = np.nan
    sampled = ranges(firsts_of(real.lengths)[sample], real.lengths[sample])
    table.loc[sampled, ["ig_pseudo", "ig_shuffled"]] = controls.reshape(2, -1).T
    if len(sample):
        run.put("gain_control", formulas.pseudo_control(table.dropna(subset="ig_pseudo")))
    elif options.pseudo_pairs:
        run.note([Note("pseudo control", "gain", "it needs a second dialogue to draw contexts from")])
    if has_languages(run):
        table = _add_switches(run, table)
    for name in ("utterances", "speakers", "dialogues"):
        run.add_measures(name, formulas.summarise_gain(table, KEYS[name]))
    run.add_measures("speakers", formulas.gain_given(table))
    run.put("tokens", table.drop(columns=["word", "context_speaker"]))
    return {"model": identity, "controls": "swapped", "signature": {"gain_model": at_revision(identity)}}


def decline_unasked(run: Run) -> None:
    """Why `analyze` measures no gain without `--gain`."""
    if run.asks_for("gain"):
        return
    if "text" not in run.utterances:
        raise NeedsTextError(NEEDS_TEXT)
    raise NotApplicableError(f"it is slow, {gain_time(run)}: --gain")


def _reply_claim(tokens: pd.DataFrame, units: Units) -> Claim:
    """Does the utterance just before help more than another of its speaker's, and than a stranger's in its place?

    The first shows the dialogue's subject and language just as well, and the second follows any script.
    """
    claim = Claim(GAIN, "ig")
    if "ig_shuffled" not in tokens or tokens["ig_shuffled"].isna().all():
        return claim._replace(why="it takes a sample with other contexts (--pseudo-pairs), from several dialogues")
    sample = tokens.dropna(subset="ig_shuffled").groupby("dialogue")
    real, *controls = (units.shares(sample[name].sum(), sample.size()) for name in ("ig", "ig_shuffled", "ig_pseudo"))
    test = weakest(*(units.mean(real - control) for control in controls))
    return claim._replace(test=test, observed=real.mean(), expected=real.mean() - test.effect.difference)


def _switch_claims(run: Run, units: Units) -> Iterator[Claim]:
    """Compare the first tokens of words that switch with those of the speaker's other words in that language."""
    keys = ["dialogue", "position", "word_index"]
    tagged = "words" if "language" in run.tables.columns("words") else "utterances"
    languages = run.tables[tagged].filter([*keys, "language"])
    tokens = run.tables["tokens"].drop_duplicates(keys).dropna(subset="ig_adjusted").merge(languages, "left")
    for place, rows in (("first", tokens[tokens["token_index"] == 1]), ("later", tokens[tokens["token_index"] > 1])):
        groups = rows.groupby(["dialogue", "speaker", "language"], dropna=False).ngroup().to_numpy()
        switched = pd.Series(centred(rows["is_switch"].to_numpy(float), groups), rows.index)
        products = (switched * rows["ig_adjusted"]).groupby(rows["dialogue"]).sum()
        squares = np.square(switched).groupby(rows["dialogue"]).sum()
        yield Claim(SWITCH, "ig_adjusted", units.mean(units.shares(products, squares)), label=place)


def add_gain_claims(run: Run) -> None:
    if not run.holds("gain"):
        raise NotApplicableError("there is no gain to test")
    run.need("gain")
    units = independent_units(run)
    switch_claims = _switch_claims(run, units) if "switches" in run.tables else ()
    run.claim([_reply_claim(run.tables["tokens"], units), *switch_claims])
