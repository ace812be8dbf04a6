"""Llama: RoPE, RMSNorm, grouped-query attention and SwiGLU, with transformers' names for the weights."""

from __future__ import annotations

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from leantok_train.model.config import LlamaConfig
from leantok_train.model.weights import first_weight

Rotation = tuple[Tensor, Tensor]  # the cosines and sines of each position's angles
Cache = dict[nn.Module, tuple[Tensor, Tensor]]  # each attention layer's keys and values so far


class Linear(nn.Module):
    """A matrix without bias. torch's own layers draw from the global generator when they are made; this does not."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.empty(outputs, inputs, dtype=torch.float32))

    def forward(self, x: Tensor) -> Tensor:
        return functional.linear(x, self.weight)


class RMSNorm(nn.Module):
    """Computes in float32 and returns the input's dtype."""

    def __init__(self, width: int, eps: float = LlamaConfig.rms_norm_eps) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.ones(width, dtype=torch.float32))
        self.eps = eps

    def forward(self, x: Tensor) -> Tensor:
        return functional.rms_norm(x.float(), self.weight.shape, self.weight.float(), self.eps).to(x.dtype)


class Attention(nn.Module):
    """Causal attention, in which groups of query heads share keys and values."""

    # On CUDA the memory-efficient kernel takes no groups and flash attention no float32, which leaves the math kernel,
    # with all its scores in memory. A copy of the keys and values for each query head costs far less.
    copies_heads_on_cuda = True

    def __init__(self, config: LlamaConfig) -> None:
        super().__init__()
        width, shared = config.hidden_size, config.num_key_value_heads * config.head_dim
        self.head_dim = config.head_dim
        self.q_proj = Linear(width, width)
        self.k_proj = Linear(width, shared)
        self.v_proj = Linear(width, shared)
        self.o_proj = Linear(width, width)

    def forward(self, x: Tensor, rotation: Rotation, cache: Cache | None) -> Tensor:
        q, k, v = (
            projection(x).unflatten(-1, (-1, self.head_dim)).transpose(1, 2)
            for projection in (self.q_proj, self.k_proj, self.v_proj)
        )
        q, k = rotate(q, rotation), rotate(k, rotation)
        mask = None
        if cache is not None:
            if self in cache:
                k, v = (torch.cat(pair, dim=2) for pair in zip(cache[self], (k, v), strict=True))
                mask = q.new_ones(q.shape[2], k.shape[2], dtype=torch.bool).tril(k.shape[2] - q.shape[2])
            cache[self] = k, v
        grouped = not (self.copies_heads_on_cuda and q.is_cuda and q.dtype == torch.float32)
        if not grouped:
            k, v = (for_each_query_head(shared, q.shape[1] // k.shape[1]) for shared in (k, v))
        mixed = functional.scaled_dot_product_attention(q, k, v, mask, is_causal=mask is None, enable_gqa=grouped)
        return self.o_proj(mixed.transpose(1, 2).flatten(2))


class SwiGLU(nn.Module):
    """The gated feed-forward layer."""

    def __init__(self, config: LlamaConfig) -> None:
        super().__init__()
        self.gate_proj = Linear(config.hidden_size, config.intermediate_size)
        self.up_proj = Linear(config.hidden_size, config.intermediate_size)
        self.down_proj = Linear(config.intermediate_size, config.hidden_size)

    def forward(self, x: Tensor) -> Tensor:
        return self.down_proj(functional.silu(self.gate_proj(x)) * self.up_proj(x))


class Block(nn.Module):
    """Attention, then the feed-forward layer, each after a norm and added to the residual stream."""

    def __init__(self, config: LlamaConfig) -> None:
        super().__init__()
        self.input_layernorm = RMSNorm(config.hidden_size, config.rms_norm_eps)
        self.self_attn = Attention(config)
        self.post_attention_layernorm = RMSNorm(config.hidden_size, config.rms_norm_eps)
        self.mlp = SwiGLU(config)

    def forward(self, x: Tensor, rotation: Rotation, cache: Cache | None) -> Tensor:
        x = x + self.self_attn(self.input_layernorm(x), rotation, cache)
        return x + self.mlp(self.post_attention_layernorm(x))


class Llama(nn.Module):
    """The language model. `seed` decides every initial weight; None leaves them unset, for loading."""

    def __init__(self, config: LlamaConfig, seed: int | None = 0) -> None:
        super().__init__()
        self.config = config
        self.generation_config = SimpleNamespace(eos_token_id=None, pad_token_id=None)
        self.embed_tokens = Linear(config.hidden_size, config.vocab_size)
        self.layers = nn.ModuleList(Block(config) for _ in range(config.num_hidden_layers))
        self.norm = RMSNorm(config.hidden_size, config.rms_norm_eps)
        self.lm_head = None if config.tie_word_embeddings else Linear(config.hidden_size, config.vocab_size)
        if seed is not None:
            self.initialize(seed)

    @torch.no_grad()
    def initialize(self, seed: int) -> None:
        """Reset every parameter in place, each from its own stream of `seed`."""
        for name, parameter in self.named_parameters():
            parameter.copy_(torch.from_numpy(np.asarray(first_weight(self.config, seed, name))))

    def forward(self, ids: Tensor, cache: Cache | None = None) -> Tensor:
        """The logits [batch, length, vocabulary] that follow each of `ids` [batch, length]."""
        return self.get_output_embeddings()(self.hidden_states(ids, cache))

    def hidden_states(self, ids: Tensor, cache: Cache | None = None) -> Tensor:
        """What the output matrix turns into logits. Given the same dict as `cache`, each call continues the last."""
        return self.transform(self.embed(ids), cache)

    def embed(self, ids: Tensor) -> Tensor:
        """The embeddings of `ids` [batch, length]."""
        if ids.ndim != 2 or not ids.numel():
            raise ValueError(f"expected IDs of shape [batch, length], not {list(ids.shape)}")
        for extreme in map(int, ids.aminmax()):
            if not 0 <= extreme < self.config.vocab_size:
                raise ValueError(f"ID {extreme} is outside the vocabulary of {self.config.vocab_size} tokens")
        return functional.embedding(ids, self.embed_tokens.weight)

    def transform(self, x: Tensor, cache: Cache | None = None) -> Tensor:
        """The hidden states that follow from the embeddings `x`."""
        start = next(iter(cache.values()))[0].shape[2] if cache else 0
        stop, limit = start + x.shape[1], self.config.max_position_embeddings
        if stop > limit:
            raise ValueError(f"a sequence of {stop} tokens is past max_position_embeddings ({limit})")
        rotation = self._rotation(start, stop, x)
        for layer in self.layers:
            x = layer(x, rotation, cache)
        return self.norm(x)

    @property
    def output_weight(self) -> Tensor:
        """The output matrix [vocabulary, width]."""
        return self.get_output_embeddings().weight

    def get_input_embeddings(self) -> Linear:
        """The layer whose weight has a row for each ID."""
        return self.embed_tokens

    def get_output_embeddings(self) -> Linear:
        """The layer that makes the logits: the input embeddings, when they are tied."""
        return self.embed_tokens if self.lm_head is None else self.lm_head

    def resize_token_embeddings(self, rows: int) -> None:
        """Give the embeddings `rows` rows. New ones are zero."""
        self.config = replace(self.config, vocab_size=rows)
        for layer in {self.get_input_embeddings(), self.get_output_embeddings()}:
            layer.weight = nn.Parameter(functional.pad(layer.weight.detach(), (0, 0, 0, rows - len(layer.weight))))

    def _rotation(self, start: int, stop: int, like: Tensor) -> Rotation:
        size = self.config.head_dim
        exponents = torch.arange(0, size, 2, dtype=torch.float32, device=like.device) / size
        positions = torch.arange(start, stop, dtype=torch.float32, device=like.device)
        angles = torch.outer(positions, 1 / self.config.rope_theta**exponents)
        cos, sin = angles.cos().to(like.dtype), angles.sin().to(like.dtype)
        return torch.cat((cos, cos), dim=-1), torch.cat((-sin, sin), dim=-1)


def for_each_query_head(x: Tensor, group: int) -> Tensor:
    """Keys or values [batch, heads, length, head], with each head `group` times."""
    return x.unsqueeze(2).expand(-1, -1, group, -1, -1).flatten(1, 2)


def rotate(x: Tensor, rotation: Rotation) -> Tensor:
    """RoPE: turn each pair (i, i + half) of a head by its position's angle."""
    cos, signed_sin = rotation
    return torch.addcmul(x * cos, x.roll(x.shape[-1] // 2, dims=-1), signed_sin)
