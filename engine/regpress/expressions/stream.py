"""R's random number stream: Mersenne-Twister, normals by inversion, and rejection sampling of indices."""

from collections.abc import Iterator
from typing import cast

import numpy as np

from regpress.expressions.vector import Floats, Ints

# The distance of PCG64.jumped: 2^128 over the golden ratio.
_JUMP = 0x9E3779B97F4A7C15F39CC0605CEDC835


class Stream:
    """A source of random numbers: R's own after `seeded`, or a faster one that is not R's after `independent`."""

    def __init__(self, generator: "np.random.BitGenerator", *, follows_r: bool) -> None:
        self.generator = generator
        self.follows_r = follows_r
        # Uniforms have 32 bits, as R's do, and PCG64 gives 64.
        self._surplus_bits = 0 if follows_r else 32
        self._sampler = np.random.Generator(generator)

    @classmethod
    def seeded(cls, seed: int) -> "Stream":
        """Return the stream that follows R's `set.seed(seed)`."""
        state = seed % 2**32
        words = []
        for _ in range(51 + 624):
            state = (69069 * state + 1) % 2**32
            words.append(state)
        generator = np.random.MT19937(0)
        generator.state = {"bit_generator": "MT19937", "state": {"key": np.array(words[51:], np.uint32), "pos": 624}}
        return cls(generator, follows_r=True)

    @classmethod
    def independent(cls, seed: int, *path: int) -> "Stream":
        """Return one of many unrelated streams from one seed, for a Monte Carlo setting or a bootstrap."""
        return cls(np.random.PCG64(np.random.SeedSequence(seed % 2**32, spawn_key=path)), follows_r=False)

    def jumps(self, numbers: range) -> Iterator["Stream"]:
        """Yield this independent stream, moved in turn to the start of each numbered part.

        That is cheaper than seeding anew.
        """
        start = self.generator.state
        for number in numbers:
            self.generator.state = start
            cast("np.random.PCG64", self.generator).advance(number * _JUMP % 2**128)
            yield self

    def uniform(self) -> float:
        return ((self.generator.random_raw() >> self._surplus_bits) or 0.5) * 2.0**-32

    def uniforms(self, count: int) -> Floats:
        words = (self.generator.random_raw(count) >> np.uint64(self._surplus_bits)).view(np.int64)
        return np.maximum(words, 0.5) * 2.0**-32

    def normals(self, count: int) -> Floats:
        if not self.follows_r:
            # An independent stream has no R to agree with, and numpy's ziggurat is several times faster than inversion.
            return self._sampler.standard_normal(count)
        from scipy.special import ndtri

        pairs = self.uniforms(2 * count)
        return ndtri((np.floor(pairs[::2] * 2.0**27) + pairs[1::2]) * 2.0**-27)

    def _candidates(self, count: int, bits: int) -> Ints:
        pieces = np.floor(self.uniforms(count * (bits // 16 + 1)) * 65536).astype(np.intp).reshape(count, -1)
        return (pieces @ 65536 ** np.arange(pieces.shape[1])[::-1]) & ((1 << bits) - 1)

    def with_replacement(self, population: int, count: int) -> Ints:
        accepted = [np.empty(0, dtype=np.intp)]
        while count:
            candidates = self._candidates(count, (population - 1).bit_length())
            accepted.append(candidates[candidates < population])
            count -= len(accepted[-1])
        return np.concatenate(accepted)

    def without_replacement(self, population: int, count: int) -> Ints:
        moved: dict[int, int] = {}
        chosen: list[int] = []
        while len(chosen) < count:
            bits = (population - 1).bit_length()
            # Draw no more than are sure to be needed at this width, so that the stream ends where R's does.
            sure = min(count - len(chosen), population - (1 << bits >> 1))
            for candidate in self._candidates(sure, bits).tolist():
                if candidate < population:
                    population -= 1
                    chosen.append(moved.get(candidate, candidate))
                    moved[candidate] = moved.pop(population, population)
        return np.array(chosen, dtype=np.intp)
