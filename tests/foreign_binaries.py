"""The smallest Mach-O and PE files that have imports and exports: the lab cannot compile any."""

import struct


def mach_o(exports, imports, libraries=()):
    commands = []
    for library in libraries:
        name = library.encode().ljust(len(library) // 8 * 8 + 8, b"\0")
        commands.append(struct.pack("<6I", 0xC, 24 + len(name), 24, 0, 0, 0) + name)
    strings, symbols = b"\0", b""
    for name in [*exports, *imports]:
        kind, section = (0xF, 1) if name in exports else (0x1, 0)
        symbols += struct.pack("<IBBHQ", len(strings), kind, section, 0, 0)
        strings += f"_{name}\0".encode()
    size = sum(map(len, commands)) + 24
    table = (32 + size, len(symbols) // 16, 32 + size + len(symbols), len(strings))
    commands.append(struct.pack("<6I", 0x2, 24, *table))
    header = struct.pack("<8I", 0xFEEDFACF, 0x100000C, 0, 8, len(commands), size, 0, 0)
    return header + b"".join(commands) + symbols + strings


def pe(export, imports, library):
    """One section, whose addresses are its file offsets."""
    start, body = 0x200, bytearray()

    def put(data):
        body.extend(data + bytes(-len(data) % 8))
        return start + len(body) - len(data) - -len(data) % 8

    names = [put(f"\0\0{name}\0".encode()) for name in imports]
    thunks = put(struct.pack(f"<{len(names) + 1}Q", *names, 0))
    descriptors = put(struct.pack("<5I20x", thunks, 0, 0, put(f"{library}\0".encode()), thunks))
    exports = start + len(body)
    tables = (exports + 40, exports + 44, exports + 48)
    directory = struct.pack("<12x7I", 0, 1, 1, 1, *tables)
    size = len(directory := directory + struct.pack("<IIH", 1, exports + 50, 0)) + len(export) + 1
    put(directory + f"{export}\0".encode())
    head = b"MZ".ljust(0x3C, b"\0") + struct.pack(
        "<I4sHH12xHH", 0x40, b"PE", 0x8664, 1, 240, 0x2022
    )
    head += struct.pack("<H106x5I112x", 0x20B, 16, exports, size, descriptors, 40)
    head += struct.pack("<8s4I16x", b".rdata", len(body), start, len(body), start)
    return head.ljust(start, b"\0") + body
