"""Reads and writes the messages of `spikewave serve --stdio`, which docs/serve.md describes."""

from io import RawIOBase
from typing import Any

import msgpack
import numpy as np
from numpy.typing import NDArray

from ._errors import refusal

GREETING = b"\0spikewave-serve "
MAX_BANNER_BYTES = 2**20
MAX_FRAME_BYTES = 2**26
ARRAY_FRAME_BYTES = 2**20
ARRAY_EXTENSION = 1


def encode(message: object) -> list[memoryview]:
    """Gives the frames of a message. They share the memory of its arrays, which must be flat and contiguous."""
    arrays: list[memoryview] = []

    def header(array: NDArray[Any]) -> object:
        arrays.append(array.view(np.uint8).data)
        return msgpack.ExtType(ARRAY_EXTENSION, f"{array.dtype.name} {array.size}".encode())

    body = msgpack.packb(message, default=header)
    if len(body) > MAX_FRAME_BYTES:
        raise refusal("", f"A call may hold {MAX_FRAME_BYTES >> 20} MiB besides its arrays, and this one is larger.")
    parts = [data[at : at + ARRAY_FRAME_BYTES] for data in arrays for at in range(0, len(data), ARRAY_FRAME_BYTES)]
    return [memoryview(body), *parts]


def write_frames(stream: RawIOBase, frames: list[memoryview]) -> None:
    for frame in frames:
        for rest in (memoryview(len(frame).to_bytes(4, "little")), frame):
            while rest:
                rest = rest[stream.write(rest) :]


def read_greeting(stream: RawIOBase) -> str:
    """Reads past any banner and through the greeting, and gives the server's version."""
    left = MAX_BANNER_BYTES
    while left > 0:
        line = stream.readline(left)
        left -= len(line)
        if not line:
            raise EOFError
        if GREETING in line:
            return line.partition(GREETING)[2].decode(errors="replace").strip()
    raise ValueError("It sent no greeting.")


def _fill(stream: RawIOBase, rest: memoryview) -> None:
    while rest:
        count = stream.readinto(rest)
        if not count:
            raise EOFError
        rest = rest[count:]


def _read_length(stream: RawIOBase, limit: int) -> int:
    header = bytearray(4)
    _fill(stream, memoryview(header))
    length = int.from_bytes(header, "little")
    if not 0 < length <= limit:
        raise ValueError(f"A frame of {length} bytes is not allowed.")
    return length


def read_message(stream: RawIOBase) -> Any:
    """Reads the bytes of each array straight into it. Raises EOFError when the stream ends."""
    arrays: list[NDArray[Any]] = []

    def extension(code: int, data: bytes) -> NDArray[Any] | None:
        # The only other extension is JavaScript's `undefined`.
        if code != ARRAY_EXTENSION:
            return None
        dtype, length = data.decode().split()
        arrays.append(np.empty(int(length), dtype))
        return arrays[-1]

    body = bytearray(_read_length(stream, MAX_FRAME_BYTES))
    _fill(stream, memoryview(body))
    message = msgpack.unpackb(body, ext_hook=extension, unicode_errors="replace")
    for array in arrays:
        rest = array.view(np.uint8).data
        while rest:
            length = _read_length(stream, len(rest))
            _fill(stream, rest[:length])
            rest = rest[length:]
    return message
