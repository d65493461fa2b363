"""Invented talk, and small models of real architectures with seeded random weights."""

from functools import cache

import numpy as np
import pandas as pd
import tokenizers
import torch
import transformers
from tokenizers import decoders, pre_tokenizers, processors, trainers

from infotalk.models.neural.joining import Dialogue, Joiner
from infotalk.models.neural.tokens import Vocabulary

_SENTENCE = "okay go left right up down the old mill past yes no then stop at a bridge, river. you have it"
WORDS = _SENTENCE.split()
_SIZES = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "initializer_range": 0.2}
_GATED = {"intermediate_size": 48, "num_key_value_heads": 2, "head_dim": 8}
FAMILIES = {
    "gpt2": {},
    "llama": _GATED,
    "gpt_neox": {"intermediate_size": 48},
    "opt": {"ffn_dim": 48, "word_embed_proj_dim": 32, "init_std": 0.2},
    "bloom": {},
    "mistral": {**_GATED, "sliding_window": 12},
    "gemma2": {**_GATED, "final_logit_softcapping": 2.0},
    "mixtral": {**_GATED, "num_local_experts": 4},
    "mamba": {"state_size": 4},
    "bert": {"intermediate_size": 48},
    "xlm-roberta": {"intermediate_size": 48, "type_vocab_size": 1},
}


def talk(dialogues=2, utterances=14, seed=0):
    rng = np.random.default_rng(seed)
    rows = [
        (f"d{dialogue}", rng.choice(["A", "B"]), " ".join(rng.choice(WORDS, rng.geometric(0.3))))
        for dialogue in range(dialogues)
        for _ in range(utterances)
    ]
    return pd.DataFrame(rows, columns=["dialogue", "speaker", "text"])


def make_tokenizer(style="bytes", template=None, **roles):
    """`bytes` is GPT-2's kind; `pieces` is SentencePiece's, with a mark for the space."""
    specials = ["<|endoftext|>", "<pad>", "<s>", "[SEP]", "[MASK]", "<unk>"]
    backend = tokenizers.Tokenizer(tokenizers.models.BPE(unk_token="<unk>"))
    if style == "bytes":
        backend.pre_tokenizer, backend.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
        alphabet = pre_tokenizers.ByteLevel.alphabet()
    else:
        backend.pre_tokenizer, backend.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
        alphabet = [*map(chr, range(33, 127)), "\n"]
    trainer = trainers.BpeTrainer(
        vocab_size=len(alphabet) + 50, special_tokens=specials, initial_alphabet=alphabet, show_progress=False
    )
    backend.train_from_iterator(talk(4, 40)["text"], trainer)
    if template:
        backend.post_processor = processors.TemplateProcessing(*template, [("<s>", 2), ("[SEP]", 3)])
    roles = {"bos_token": "<|endoftext|>", "eos_token": "<|endoftext|>", "unk_token": "<unk>", **roles}
    return transformers.PreTrainedTokenizerFast(tokenizer_object=backend, **roles)


def punctuated(table):
    """The same talk with the openings and endings that tokenizers join to a space or a newline."""
    rng = np.random.default_rng(0)
    openings, endings = ["", "", "", "", "I ", "3 ", "/", "é "], ["", ".", ".", "?", " ."]
    return table.assign(text=[rng.choice(openings) + text + rng.choice(endings) for text in table["text"]])


def family_tokenizer(name):
    """One of transformers' tokenizer classes, with a vocabulary learnt from running talk."""
    table = punctuated(talk(4, 40))
    texts = [separator.join(table["text"]) for separator in ("\n", " ")] + ["A: go\nB: go\n"]
    size = 330 if "ByteLevel" in str((empty := getattr(transformers, name)()).backend_tokenizer.pre_tokenizer) else 110
    return empty.train_new_from_iterator(texts, size, show_progress=False)


@cache
def _letters():
    backend = tokenizers.Tokenizer(tokenizers.models.BPE({one: at for at, one in enumerate("\n :Aa")}, []))
    return Vocabulary(transformers.PreTrainedTokenizerFast(tokenizer_object=backend), 5)


def spelt_out(lengths, join):
    """A dialogue of one speaker, `A`, with utterances of these lengths, in which each character is a token."""
    joiner = Joiner(_letters(), join)
    return Dialogue([joiner.line("a" * length, "A") for length in lengths], joiner)


def make_model(folder, family="gpt2", tokenizer=None, dtype=torch.float32, **settings):
    """Save a model and its tokenizer in a folder, and return both, the model in float32."""
    masked, auto = family in ("bert", "xlm-roberta"), transformers.AutoModelForCausalLM
    if masked:
        pair = "<s> $A [SEP] $B:1 [SEP]:1" if family == "bert" else "<s> $A [SEP] [SEP] $B [SEP]"
        inputs = ["input_ids", "token_type_ids"] if family == "bert" else ["input_ids"]
        roles = {"cls_token": "<s>", "sep_token": "[SEP]", "mask_token": "[MASK]", "model_input_names": inputs}
        tokenizer, auto = make_tokenizer("pieces", ("<s> $A [SEP]", pair), **roles), transformers.AutoModelForMaskedLM
    tokenizer = tokenizer or make_tokenizer()
    ids = {"vocab_size": tokenizer.vocab_size, "bos_token_id": 0, "eos_token_id": 0, "pad_token_id": 1}
    settings = {"max_position_embeddings": 512, **ids, **_SIZES, **FAMILIES[family], **settings}
    config = transformers.AutoConfig.for_model(family, **settings)
    torch.manual_seed(0)
    model = auto.from_config(config).eval().to(dtype)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return model.float(), tokenizer
