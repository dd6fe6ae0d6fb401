"""Fine-tunes a pretrained encoder to tell the polarity toward each name of a sentence."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from torch import nn
from transformers import AutoModel

from weblode.content.language.model_files import array_file
from weblode.content.language.opinion.encoder import FORMAT, LONGEST, MARKS, mark_of
from weblode.content.language.opinion.model import POLARITIES
from weblode.content.language.opinion.pieces import PADDING, UNKNOWN, Pieces
from weblode.content.language.script import simplified
from weblode.content.training.networks.optimizer import Optimizer, half_precision
from weblode.content.training.networks.pretrained import WORD_ENCODER
from weblode.content.training.news_labels import LabelledSentence

MARK_WORDS = "某人", "某地", "某公司"  # whose meanings the marks get
LATIN_PIECES = 2500  # the commonest
HIDDEN_SHARE = 0.65  # of names: only a hidden name is ever judged, but the names around it are shown
FIXED_LAYERS = 3  # the lowest, which saves a sixth of the time
EPOCHS = 4
RATE, DECAY = 1.2e-4, 0.01
BATCH_PIECES = 800
STEPS_A_DEVIATION = 12  # of a stored weight: any finer only makes the file larger
HAS_BFLOAT16 = bool(torch.cpu.get_capabilities().get("avx512_bf16"))  # without it, such numbers are far slower
_CHINESE = re.compile(r"▁?[一-鿿]+")
_LATIN = re.compile(r"▁?([a-z]{1,8}|[0-9]{1,4}%?|[!-~。、“”‘’《》【】「」—·])|▁")
_DENSE = {
    "attend": ["attention.self.query", "attention.self.key", "attention.self.value"],
    "mix": ["attention.output.dense"],
    "widen": ["intermediate.dense"],
    "narrow": ["output.dense"],
}


class Example(NamedTuple):
    rows: list[int]
    places: list[list[int]]  # of each hidden name among the rows
    labels: list[int]


class FineTuned(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoder = AutoModel.from_pretrained(
            WORD_ENCODER, add_pooling_layer=False, hidden_dropout_prob=0.0, attention_probs_dropout_prob=0.0
        )
        self.pieces, table = _vocabulary(self.encoder.get_input_embeddings().weight.detach())
        self.encoder.set_input_embeddings(nn.Embedding.from_pretrained(table))
        self.encoder.embeddings.requires_grad_(False)
        self.encoder.encoder.layer[:FIXED_LAYERS].requires_grad_(False)
        self.output = nn.Linear(table.shape[1], len(POLARITIES))

    def forward(self, examples: Sequence[Example]) -> torch.Tensor:
        """Scores by hidden name, from the mean state at its places."""
        rows = nn.utils.rnn.pad_sequence([torch.tensor(each.rows) for each in examples], True, PADDING)
        with torch.autocast("cpu", enabled=HAS_BFLOAT16):
            states = self.encoder(rows, attention_mask=rows != PADDING).last_hidden_state.float()
        names = [(number, places) for number, each in enumerate(examples) for places in each.places]
        pooling = torch.zeros(len(names), *rows.shape)
        for name, (number, places) in enumerate(names):
            pooling[name, number, places] = 1 / len(places)
        return self.output(pooling.flatten(1) @ states.flatten(0, 1))

    @torch.no_grad()
    def to_bytes(self) -> bytes:
        """As `Encoder` reads it: each layer's arrays stacked, and a layer's queries, keys and values as one matrix."""
        inputs, layers = self.encoder.embeddings, self.encoder.encoder.layer
        small = {
            "places": inputs.position_embeddings.weight[:LONGEST] + inputs.token_type_embeddings.weight[0],
            "first_norm": _norm(inputs.LayerNorm),
            "mix_norm": torch.stack([_norm(layer.attention.output.LayerNorm) for layer in layers]),
            "narrow_norm": torch.stack([_norm(layer.output.LayerNorm) for layer in layers]),
            "output": self.output.weight,
            "output_bias": self.output.bias,
        }
        large = {"words": inputs.word_embeddings.weight}
        for name, paths in _DENSE.items():
            parts = [[layer.get_submodule(path) for path in paths] for layer in layers]
            large[name] = torch.stack([torch.cat([part.weight for part in own]) for own in parts])
            small[f"{name}_bias"] = torch.stack([torch.cat([part.bias for part in own]) for own in parts])
        arrays = half_precision(small)
        for name, matrix in large.items():
            step = torch.maximum(matrix.std(-1, True, True) / STEPS_A_DEVIATION, matrix.abs().amax(-1, True) / 127)
            arrays |= {name: (matrix / step).round().to(torch.int8).numpy(), f"{name}_step": step.numpy()}
        pieces = np.frombuffer("\n".join(self.pieces.pieces).encode(), np.uint8)
        return array_file(FORMAT, pieces=pieces, scores=np.array(self.pieces.scores, np.float32), **arrays)


def fit_encoder(sentences: Sequence[LabelledSentence], shares: np.ndarray) -> FineTuned:
    """Each sentence has its share as its chance to be drawn for an epoch."""
    torch.manual_seed(0)
    random, network = np.random.default_rng(0), FineTuned()
    optimizer = Optimizer(network, RATE, DECAY, EPOCHS)
    for epoch in range(EPOCHS):
        drawn = np.flatnonzero(random.random(len(shares)) < shares)
        examples = [_example(sentences[row], network.pieces, random) for row in drawn.tolist()]
        batches = _batches([each for each in examples if each.labels and len(each.rows) <= LONGEST], random)
        for batch in optimizer.scheduled(epoch, batches):
            wanted = torch.tensor([label for each in batch for label in each.labels])
            nn.functional.cross_entropy(network(batch), wanted).backward()
            optimizer.step()
    return network


def _norm(norm: nn.LayerNorm) -> torch.Tensor:
    return torch.stack([norm.weight, norm.bias])


def _example(sentence: LabelledSentence, pieces: Pieces, random: np.random.Generator) -> Example:
    names = list(sentence.polarities)
    hidden = [name for name in names if random.random() < HIDDEN_SHARE] or names[:1]
    text, order, read = "", [], 0
    for start, end, _ in sorted(sentence.spans):
        if (name := sentence.text[start:end]) in hidden:
            text += sentence.text[read:start] + mark_of(name)
            order.append(name)
            read = end
    rows = pieces.rows((text + sentence.text[read:]).lower())
    marks = [place for place, row in enumerate(rows) if pieces.pieces[row] in MARKS]
    places = [[place for place, its in zip(marks, order, strict=False) if its == name] for name in hidden]
    return Example(rows, places, [POLARITIES.index(sentence.polarities[name]) for name in hidden])


def _batches(examples: list[Example], random: np.random.Generator) -> list[list[Example]]:
    """Sentences of a like length go together, since padding costs as much as text."""
    lengths = np.array([len(each.rows) for each in examples])
    order = np.argsort(lengths + 2 * random.random(len(lengths)))
    batches = np.split(order, np.flatnonzero(np.diff(np.cumsum(lengths[order]) // BATCH_PIECES)) + 1)
    return [[examples[row] for row in batches[number]] for number in random.permutation(len(batches))]


def _vocabulary(table: torch.Tensor) -> tuple[Pieces, torch.Tensor]:
    """Of the encoder's 250,000 pieces in many languages, those of Chinese news, and then the marks."""
    listed = json.loads(Path(hf_hub_download(WORD_ENCODER, "tokenizer.json")).read_bytes())["model"]["vocab"]
    chinese = [row for row, (piece, _) in enumerate(listed) if _CHINESE.fullmatch(piece) and simplified(piece) == piece]
    latin = [row for row, (piece, _) in enumerate(listed) if _LATIN.fullmatch(piece)]
    latin.sort(key=lambda row: (len(listed[row][0]) > 1 and listed[row][0][-1].isalpha(), -listed[row][1]))
    kept = [*range(UNKNOWN + 1), *chinese, *latin[:LATIN_PIECES]]
    pieces, scores = zip(*(listed[row] for row in kept), strict=True)
    table, known = table[kept], Pieces(pieces, scores)
    marks = torch.stack([table[known.rows(word)[-3:-1]].sum(0) * 0.7 for word in MARK_WORDS])
    return Pieces([*pieces, *MARKS], [*scores, *[0.0] * len(MARKS)]), torch.cat([table, marks])
