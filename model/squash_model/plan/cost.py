"""What the parts of a module take on each FPGA family. The rates are fitted to Yosys's results."""

from dataclasses import dataclass
from math import ceil, log2

from ..targets import Family
from ..targets.records import Rates


@dataclass(slots=True)
class Cost:
    luts: float = 0
    flip_flops: float = 0
    block_rams: float = 0
    dsps: float = 0
    wiring: float = 0  # LUTs that must stay empty, so that there is room to route the rest

    def __add__(self, other: Cost) -> Cost:
        return Cost(
            self.luts + other.luts,
            self.flip_flops + other.flip_flops,
            self.block_rams + other.block_rams,
            self.dsps + other.dsps,
            self.wiring + other.wiring,
        )

    def __rmul__(self, count: float) -> Cost:
        return Cost(
            count * self.luts,
            count * self.flip_flops,
            count * self.block_rams,
            count * self.dsps,
            count * self.wiring,
        )

    def cells(self, family: Family) -> float:
        """The logic cells that it fills or keeps empty."""
        return self.luts + self.wiring + family.rates.flip_flop_cells * self.flip_flops

    def rounded(self) -> dict[str, float]:
        counts = {"luts": round(self.luts), "flip_flops": round(self.flip_flops)}
        return counts | {"block_rams": float(self.block_rams), "dsps": round(self.dsps)}


_LOCAL_LUTS = 5000  # Up to this size, nextpnr routes a serial engine as densely as any other logic.


def bits_for(count: int) -> int:
    return max(ceil(log2(count)), 1)


@dataclass(frozen=True)
class Fabric:
    """A family, and whether synthesis may use its DSP blocks."""

    family: Family
    dsp: bool = True

    @property
    def rates(self) -> Rates:
        return self.family.rates

    def adder(self, bits: float) -> Cost:
        return Cost(bits * self.rates.adder)

    def comparator(self, bits: float) -> Cost:
        return Cost(bits * self.rates.comparator)

    def multiplexer(self, ways: int, bits: float) -> Cost:
        if ways < 2:
            return Cost()
        per_bit = max(0.78 * (ways - 1), 1) if self.family.lut_inputs == 4 else ceil((ways - 1) / 3)
        return Cost(bits * per_bit)

    def wiring(self, luts: float) -> Cost:
        """The room that logic with no locality needs: enough that one of 20,000 LUTs fits no ECP5."""
        spread = luts / _LOCAL_LUTS if self.family.lut_inputs == 4 else 1
        return Cost(wiring=luts * max(spread - 1, 0))

    def counter(self, *counts: int) -> Cost:
        widths = [bits_for(count) for count in counts if count > 1]
        return Cost(sum(1.5 * width + 2 for width in widths), sum(widths) + len(widths))

    def multiplier(self, a: int, b: int, use_dsp: bool) -> Cost:
        """sq_multiply."""
        if not use_dsp:
            pairs, fours = ceil(b / 2), ceil(b / 4)
            rows = Cost(self.rates.pair * b / 2 * (a + 1) + a, pairs * (a + 2) + fours * (a + 4) + a + b)
            return rows + self.adder((pairs - 1) * (a + 3))
        if not self.dsp or a + b < self.rates.least_dsp_bits:
            return Cost(self.rates.product * a * b, 2.7 * (a + b))
        wide, narrow = self.family.multiplier
        blocks = ceil((max(a, b) - 1) / (wide - 1)) * ceil(max(min(a, b) - 1, 1) / (narrow - 1))
        return Cost(0, self.rates.dsp_registers * (a + b), 0, blocks) + self.adder((blocks - 1) * min(a, b))

    def _block_rams(self, words: int, bits: int) -> tuple[Cost, float]:
        blocks = self.family.block_rams(words, bits)
        return Cost(block_rams=blocks), blocks / self.family.ram_share * self.rates.block_ram_price

    def ram(self, words: int, bits: int) -> Cost:
        """A memory with a registered read, in whichever of three forms Yosys prices lowest."""
        in_registers = Cost(words, (words + 1) * bits) + self.multiplexer(words, bits)
        forms = [self._block_rams(words, bits), (in_registers, words * bits)]
        for depth, width, luts, price in self.rates.lut_rams:
            banks, slices = ceil(words / depth), ceil(bits / width)
            small = Cost(banks * slices * luts, bits) + self.multiplexer(banks, bits)
            forms.append((small, banks * slices * price + (banks - 1) * bits / 2))
        return min(forms, key=lambda form: form[1])[0]

    def rom(self, words: int, bits: int, in_blocks: bool = False) -> Cost:
        """sq_table with a register after it, in block RAM or else where Yosys chooses."""
        if words == 1:
            return Cost()
        blocks, price = self._block_rams(words, bits)
        if in_blocks or price < words * bits / self.rates.rom_bits:
            return blocks
        columns = min(bits, 2 ** min(words, 16) - 2)  # Equal columns merge.
        one_lut = 1 << self.family.lut_inputs
        per_column = 1 if words <= one_lut else 1.95 * words / one_lut
        return Cost(columns * per_column, columns)

    def delay(self, clocks: int, bits: float) -> Cost:
        """sq_delay."""
        return Cost(bits) if self.rates.shift_registers and clocks > 2 else Cost(0, clocks * bits)

    def line_buffer(self, words: int, bits: int) -> Cost:
        """sq_line_buffer."""
        if not bits:
            return Cost()
        if words > 8:
            return self.ram(words - 1, bits) + self.counter(words - 1) + Cost(0, bits + bits_for(words))
        return self.delay(words, bits)
