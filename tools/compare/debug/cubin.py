"""Relocates the debug sections of a cubin as a driver would. LLVM cannot, and would see every function at address zero."""

import struct
from pathlib import Path

HEADER = struct.Struct("<IIQQQQIIQQ")
REL, RELA, SYMBOL_BYTES, SECTION_SYMBOL = 9, 4, 24, 3
# R_CUDA_32, R_CUDA_64, R_CUDA_G32 and R_CUDA_G64.
FORMATS = {1: "<I", 2: "<Q", 3: "<I", 4: "<Q"}


def relocate(cubin: Path) -> None:
    data = bytearray(cubin.read_bytes())
    (table,), (count, names) = struct.unpack_from("<Q", data, 0x28), struct.unpack_from("<HH", data, 0x3C)
    sections = [HEADER.unpack_from(data, table + index * HEADER.size) for index in range(count)]
    for index, (_, kind, _, _, start, size, symbols, target, _, stride) in enumerate(sections):
        if kind not in (REL, RELA) or not data.startswith(b".debug_", sections[names][4] + sections[target][0]):
            continue
        for at in range(start, start + size, stride):
            offset, form, symbol = struct.unpack_from("<QII", data, at)
            info, _, section, value = struct.unpack_from(
                "<BBHQ", data, sections[symbols][4] + symbol * SYMBOL_BYTES + 4
            )
            if form in FORMATS:
                place = sections[target][4] + offset
                (addend,) = (
                    struct.unpack_from("<q", data, at + 16)
                    if kind == RELA
                    else struct.unpack_from(FORMATS[form], data, place)
                )
                base = 0 if info & 15 == SECTION_SYMBOL or form % 2 else section << 32
                struct.pack_into(FORMATS[form], data, place, base + value + addend)
        struct.pack_into("<I", data, table + index * HEADER.size + 4, 0)
    cubin.write_bytes(data)
