"""Scoring, both passes, against other runtimes on the same windows: the openings of four AMI meetings.

    pip install --no-deps --target peers openvino ctranslate2 minicons wonderwords
    PYTHONPATH=peers python benchmarks/scoring.py [MODEL ...] [--peers openvino ctranslate2 loop minicons]

With `--no-deps` the peers use infotalk's own torch and numpy, and OpenVINO comes without its telemetry. `loop` is a
plain transformers loop. `--converted FOLDER` keeps the peers' copies of the models for the next run.

Models are loaded before the clock starts. A peer's ratio is its time over infotalk's at the same precision. infotalk's
time includes tokenising, and the peers' does not. `infotalk.score` goes on to test the context on a sample of the talk,
which no peer does, so its whole time is given apart.

An error is the mean difference from infotalk's float32 in an utterance's bits a word, in context. The peers get each
utterance's own tokens with a newline between, so tokenizers of another kind than GPT-2's may differ.
"""

import argparse
import tempfile
from concurrent.futures import ProcessPoolExecutor
from itertools import groupby
from multiprocessing import get_context
from pathlib import Path
from unittest.mock import patch

import numpy as np
import scoring_peers
from scoring_peers import Window
from timing import DATA, print_table, timed

import infotalk

MODELS = ["gpt2", "HuggingFaceTB/SmolLM2-135M"]
BITS = ["bits_alone", "bits_context"]
PEERS = {"openvino": "OpenVINO", "ctranslate2": "CTranslate2", "loop": "transformers loop", "minicons": "minicons"}
IN_16_BITS = ["openvino", "loop"]  # CTranslate2 has no such products on a CPU
MINICONS_SAMPLE = 20
FIRST_MEETING = 30  # the kernels were tuned on earlier ones


def sample_meetings(meetings, utterances, first=0):
    table = infotalk.read(DATA / "ami/meetings.csv").utterances
    table = table[table["dialogue"].isin(table["dialogue"].unique()[first : first + meetings])]
    return table.groupby("dialogue").head(utterances)[["dialogue", "speaker", "text"]]


def streams(tokenizer, scored):
    """For each dialogue: its tokens, and each utterance's (window origin, start, end) in them."""
    for _, dialogue in scored.groupby("dialogue", sort=False):
        stream, spans = [], []
        for ids, seen in zip(tokenizer(dialogue["text"].tolist()).input_ids, dialogue["context_tokens"], strict=True):
            spans.append((len(stream) - seen, len(stream), len(stream) + len(ids)))
            stream += ids + tokenizer.encode("\n")
        yield stream, spans


def windows(tokenizer, scored):
    """A window for each utterance alone, and then those in which infotalk read them in context."""
    for ids in tokenizer(scored["text"].tolist()).input_ids:
        yield Window([tokenizer.bos_token_id, *ids], [(0, len(ids))])
    for stream, spans in streams(tokenizer, scored):
        for origin, group in groupby(spans, lambda span: span[0]):
            places = [(start - origin, end - origin) for _, start, end in group]
            yield Window([tokenizer.bos_token_id, *stream[origin : origin + places[-1][1]]], places)


def minicons_bits(folder, device, tokenizer, scored):
    """Seconds and bits with a call an utterance. Only a sample is scored, and its time is scaled up."""
    from minicons.scorer import IncrementalLMScorer

    peer = IncrementalLMScorer(scoring_peers.scoring_module(folder).model.to(device), device, tokenizer=tokenizer)
    contexts = [stream[origin:start] for stream, spans in streams(tokenizer, scored) for origin, start, _ in spans]
    by_length = [number for number in np.argsort([len(context) for context in contexts]) if contexts[number]]
    sample = [part[len(part) // 2] for part in np.array_split(by_length, min(MINICONS_SAMPLE, len(by_length)))]
    options = {"bos_token": True, "base_two": True, "reduction": lambda bits: -bits.sum().item()}

    def both_passes():
        bits = np.full((2, len(scored)), np.nan)
        for number in sample:
            context, text = tokenizer.decode(contexts[number]), scored["text"].iloc[number]
            (bits[0, number],) = peer.sequence_score([text], **options)
            (bits[1, number],) = peer.conditional_score([context], [text], separator="", **options)
        return bits

    seconds, bits = timed(both_passes)
    return seconds * len(scored) / len(sample), bits


def apart(function, *arguments, **options):
    """Call a function in a process of its own: threads that it left behind would slow whatever ran next."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(function, *arguments, **options).result()


def timed_score(table, **options):
    """The seconds of both passes, the seconds of the whole call of `infotalk.score`, and the utterances with words."""
    from infotalk.models.neural.causal import CausalScorer

    score, both_passes = CausalScorer.score, []

    def clocked(scorer, utterances):
        seconds, scores = timed(lambda: score(scorer, utterances))
        if scorer.both:
            both_passes.append(seconds)
        return scores

    infotalk.score(table[:3], **options)
    with patch.object(CausalScorer, "score", clocked):
        whole, result = timed(lambda: infotalk.score(table, **options))
    return sum(both_passes), whole, result.utterances.query("n_words > 0")


def measure(name, table, arguments, converted):
    """One model's column of the table, by the labels of the rows."""
    import torch
    import transformers

    from infotalk.models.neural.devices import choose_device, quick_dtype
    from infotalk.models.neural.loading import find_model

    def ours(precision):
        return timed_score(table, model=name, device=arguments.device, precision=precision, quiet=True)

    def error(bits_context):
        return f"error {(abs(bits_context - scored['bits_context']) / scored['n_words']).mean():.2g}"

    def theirs(peer, precision, our_seconds):
        if peer == "minicons":
            seconds, bits = apart(minicons_bits, folder, device.type, tokenizer, scored)
        else:
            settings = {"precision": precision, "device": device.type, "cores": torch.get_num_threads()}
            job = getattr(scoring_peers, peer), list(windows(tokenizer, scored)), folder, converted
            seconds, bits = apart(scoring_peers.timed_bits, *job, **settings)
        return f"{seconds:.1f} s ({seconds / our_seconds:.2f}×), {error(bits.reshape(2, -1)[1])}"

    folder, device = find_model(name).folder, choose_device(arguments.device)
    seconds, whole, scored = ours("float32")  # This also downloads the model and its tokenizer.
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    column = {"infotalk, float32": f"{seconds:.1f} s", "all of `infotalk.score`, float32": f"{whole:.1f} s"}
    for peer in arguments.peers:
        column[f"{PEERS[peer]}, float32"] = theirs(peer, "float32", seconds)
    if quick_dtype(device) != torch.float32:
        seconds, whole, fast = ours("fast")
        column["infotalk, `--precision fast`"] = f"{seconds:.1f} s, {error(fast['bits_context'])}"
        column["all of `infotalk.score`, `fast`"] = f"{whole:.1f} s"
        for peer in (peer for peer in arguments.peers if peer in IN_16_BITS):
            column[f"{PEERS[peer]}, bfloat16"] = theirs(peer, "bfloat16", seconds)
    return column


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", nargs="*", default=MODELS)
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=["openvino", "ctranslate2"])
    parser.add_argument("--converted", type=Path)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--meetings", type=int, default=4)
    parser.add_argument("--utterances", type=int, default=200, help="of each meeting")
    arguments = parser.parse_args()
    table, columns = sample_meetings(arguments.meetings, arguments.utterances, FIRST_MEETING), {}
    with tempfile.TemporaryDirectory() as temporary:
        for name in arguments.models:
            converted = Path(arguments.converted or temporary, Path(name).name)
            converted.mkdir(parents=True, exist_ok=True)
            columns[converted.name] = measure(name, table, arguments, converted)
    labels = next(iter(columns.values()))
    rows = [[label, *(column[label] for column in columns.values())] for label in labels]
    print_table([f"{len(table):,} utterances", *columns], rows)


if __name__ == "__main__":
    main()
