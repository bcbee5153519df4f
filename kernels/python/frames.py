"""Jupyter messages over one socket: a length, the message's type on a line, then its content as JSON."""

import socket
import struct

LIMIT = 256 << 20
END_OF_INPUT = "\x04"
# A stock kernel has no messages for checks. It replies by a display of this type, and asks by such a prompt.
REPLY_MIME, ASKING = "application/vnd.examc.reply", "\x1eexamc:"
_LENGTH = struct.Struct("!I")


class Oversized(Exception):
    pass


class Frames:
    def __init__(self, connection: socket.socket) -> None:
        self.connection = connection
        self._buffer = bytearray()

    @staticmethod
    def frame(kind: str, content: bytes) -> bytes:
        return b"".join((_LENGTH.pack(len(kind) + 1 + len(content)), kind.encode(), b"\n", content))

    def take(self) -> tuple[str, bytes] | None:
        """The next message, if all of it has been read."""
        buffer = self._buffer
        if len(buffer) < 4:
            return None
        end = 4 + _LENGTH.unpack_from(buffer)[0]
        if end > LIMIT:
            raise Oversized
        if len(buffer) < end:
            return None
        kind = buffer[4 : min(end, 68)].partition(b"\n")[0]
        content = bytes(memoryview(buffer)[5 + len(kind) : end])
        del buffer[:end]
        return kind.decode("latin-1"), content

    def read(self) -> None:
        data = self.connection.recv(1 << 20 if self._buffer else 1 << 16)
        if not data:
            raise EOFError
        self._buffer += data

    def receive(self) -> tuple[str, bytes]:
        while (message := self.take()) is None:
            self.read()
        return message
