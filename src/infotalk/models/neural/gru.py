"""The small recurrent model of Maës et al., in Hugging Face's form, so that it is saved and scored as any other."""

from collections.abc import Iterable
from typing import Any

import tokenizers
import torch
import transformers
from transformers.modeling_outputs import CausalLMOutput

from infotalk.models.neural.causal import CausalScorer

_END = "<|endoftext|>"
_MOST_TOKENS = 4096


class GruConfig(transformers.PreTrainedConfig):
    model_type = "infotalk-gru"

    vocab_size: int = _MOST_TOKENS
    hidden_size: int = 128
    dropout: float = 0.3
    max_position_embeddings: int = 64  # its training window: it predicts worse after a longer history


class Gru(transformers.PreTrainedModel):
    """An embedding, one GRU layer, dropout and a linear output layer."""

    config_class = GruConfig

    def __init__(self, config: GruConfig) -> None:
        super().__init__(config)
        self.embed_tokens = torch.nn.Embedding(config.vocab_size, config.hidden_size)
        self.recurrent = torch.nn.GRU(config.hidden_size, config.hidden_size, batch_first=True)
        self.dropout = torch.nn.Dropout(config.dropout)
        self.lm_head = torch.nn.Linear(config.hidden_size, config.vocab_size)
        self.post_init()

    def forward(self, input_ids: torch.Tensor, use_cache: bool = False) -> CausalLMOutput:
        states, _ = self.recurrent(self.embed_tokens(input_ids))
        return CausalLMOutput(logits=self.lm_head(self.dropout(states)))


transformers.AutoConfig.register(GruConfig.model_type, GruConfig)
transformers.AutoModelForCausalLM.register(GruConfig, Gru)


class GruScorer(CausalScorer):
    """A saved GRU's scorer. Unpickling it imports this module, so a worker can load the model too."""

    @property
    def identity(self) -> dict[str, Any]:
        return super().identity | {"kind": "gru"}


def train_tokenizer(texts: Iterable[str]) -> Any:
    """Byte-level BPE, which can spell any text in any script: no word is unknown to it."""
    level = tokenizers.pre_tokenizers.ByteLevel
    backend = tokenizers.Tokenizer(tokenizers.models.BPE())
    backend.normalizer = tokenizers.normalizers.NFC()
    # With a space put before each line, an utterance's first word has the tokens that it has anywhere else.
    lines = tokenizers.pre_tokenizers.Split("\n", "merged_with_previous")
    backend.pre_tokenizer = tokenizers.pre_tokenizers.Sequence([lines, level(add_prefix_space=True)])
    backend.decoder = tokenizers.decoders.ByteLevel()
    trainer = tokenizers.trainers.BpeTrainer(
        vocab_size=_MOST_TOKENS,
        min_frequency=2,
        special_tokens=[_END],
        initial_alphabet=level.alphabet(),
        show_progress=False,
    )
    backend.train_from_iterator(texts, trainer)
    return transformers.PreTrainedTokenizerFast(tokenizer_object=backend, bos_token=_END, eos_token=_END)


def new_gru(texts: Iterable[str], window: int, seed: int) -> tuple[Gru, Any]:
    """A GRU with random weights, and a tokenizer learnt from the texts."""
    tokenizer = train_tokenizer(texts)
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        model = Gru(GruConfig(vocab_size=len(tokenizer), max_position_embeddings=window))
        # Hugging Face's small starting values suit transformers. With them a GRU long ignores its input.
        model.embed_tokens.reset_parameters()
    return model, tokenizer
