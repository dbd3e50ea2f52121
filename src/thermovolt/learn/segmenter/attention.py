"""The attention block that the frequency features and the contour decoder share."""

from torch import Tensor, nn

_HEAD_CHANNELS = 32


class Attention(nn.Module):
    """Residual multi-head attention of tokens (batch, n, channels) on themselves, or on `memory`."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.heads = channels // _HEAD_CHANNELS
        self.norm = nn.LayerNorm(channels)
        self.query, self.key, self.value, self.out = (nn.Linear(channels, channels) for _ in range(4))

    def forward(self, tokens: Tensor, memory: Tensor | None = None) -> Tensor:
        normed = self.norm(tokens)
        memory = normed if memory is None else memory
        query, key, value = (
            part.reshape(part.shape[0], -1, self.heads, _HEAD_CHANNELS).transpose(1, 2)
            for part in (self.query(normed), self.key(memory), self.value(memory))
        )
        # Written out, because on a CPU the fused kernel is ten times slower to train for so few tokens.
        weights = (query * _HEAD_CHANNELS**-0.5 @ key.transpose(2, 3)).softmax(-1)
        update: Tensor = self.out((weights @ value).transpose(1, 2).flatten(2))
        return tokens + update
