"""C source for a property of every code point."""

from collections.abc import Sequence

CODE_POINTS = range(0x110000)


def c_array(name: str, values: Sequence[int]) -> str:
    """A constant array of the narrowest unsigned type that holds `values`."""
    bits = next(bits for bits in (8, 16, 32, 64) if max(values) < 1 << bits)
    rows = (",".join(map(str, values[i : i + 64])) for i in range(0, len(values), 64))
    return f"static const uint{bits}_t {name}[] = {{\n" + ",\n".join(rows) + "\n};\n"


def c_lookup(name: str, values: Sequence[int], shift: int = 7) -> str:
    """A function `name(code_point)` over a two-stage table, in which equal blocks are stored once."""
    size = 1 << shift
    blocks: dict[tuple[int, ...], int] = {}
    index = [blocks.setdefault(tuple(values[i : i + size]), len(blocks)) for i in range(0, len(values), size)]
    return (
        c_array(f"{name}_index", index)
        + c_array(f"{name}_blocks", [value for block in blocks for value in block])
        + f"static inline unsigned {name}(uint32_t c) {{\n"
        f"    return c < {len(values)} ? {name}_blocks[{name}_index[c >> {shift}] << {shift} | (c & {size - 1})] : 0;\n"
        "}\n"
    )
