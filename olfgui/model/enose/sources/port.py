"""Bytes from a serial port or a TCP address, read on a thread that does nothing else."""

import codecs
import re
import threading
import time
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from olfgui.model.errors import InputError

_PAUSE, _RETRY = 0.005, 0.5
_ADDRESS = re.compile(r"(?:socket://)?([\w.-]+|\[[\da-f:]+\]):(\d{1,5})/?", re.IGNORECASE)


def serial_ports() -> dict[str, str]:
    """This computer's ports, with their descriptions. None is opened."""
    from serial.tools.list_ports import comports

    return {port.device: port.description for port in sorted(comports())}


class Port:
    """It reconnects by itself, and writes nothing but `start` and `stop`."""

    def __init__(self, address: str, baud: int, start: str, stop: str) -> None:
        self._address, self._baud = address.strip(), baud
        self._start, self._stop = _as_bytes(start), _as_bytes(stop)
        self.chunks: deque[tuple[float, bytes | None]] = deque()
        """By the monotonic clock. None is a break, and b"" the new connection after it."""
        self.trouble = ""
        self._closing = threading.Event()

    def __enter__(self) -> Self:
        try:
            connection = self._connect()
        except InputError:
            raise
        except (OSError, ValueError, OverflowError) as error:
            raise InputError(f"{self._address}: cannot be opened: {_cause(error)}.") from error
        self.opened = time.monotonic()
        self._thread = threading.Thread(target=self._read, args=[connection], daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._closing.set()
        self._thread.join(1)  # An attempt to reconnect can take longer, and has nothing to give.

    def _connect(self) -> Any:
        import serial

        url = self._address
        if network := _ADDRESS.fullmatch(url):
            url = f"socket://{network[1]}:{network[2]}"
        elif "://" in url or not url:
            raise InputError(f'"{url}" is neither a serial port nor socket://HOST:PORT.')
        elif Path(url).is_file():
            raise InputError(f"{url}: is a file. To follow WinMuster's files, name their folder.")
        # With a timeout, pyserial drops what it has gathered when the other side hangs up.
        connection = serial.serial_for_url(
            url, self._baud, timeout=0, write_timeout=2, exclusive=True, do_not_open=True
        )
        # Opening would also throw away what has been sent already.
        connection.reset_input_buffer = connection._reset_input_buffer = lambda: None
        connection.open()
        if self._start:
            try:
                connection.write(self._start)
            except OSError:
                connection.close()
                raise
        return connection

    def _read(self, connection: Any) -> None:
        while connection is not None:
            try:
                self._drain(connection)
            except OSError as error:
                self.trouble = _cause(error)
                self.chunks.append((time.monotonic(), None))
            with suppress(OSError):
                connection.close()
            connection = self._reconnect()

    def _drain(self, connection: Any) -> None:
        closing = False
        while not closing:
            closing = self._closing.wait(_PAUSE)
            if data := connection.read(1 << 16):
                self.chunks.append((time.monotonic(), data))
        if self._stop:
            connection.write(self._stop)

    def _reconnect(self) -> Any:
        while not self._closing.wait(_RETRY):
            with suppress(OSError, ValueError):
                connection = self._connect()
                self.trouble = ""
                self.chunks.append((time.monotonic(), b""))
                return connection
        return None


def _as_bytes(text: str) -> bytes:
    try:
        return codecs.decode(text.encode(), "unicode_escape").encode("latin-1")
    except UnicodeError:
        raise InputError(
            rf'"{text}" cannot be sent. After a backslash comes r, n, t, x0D or another backslash.'
        ) from None


def _cause(error: BaseException) -> str:
    """pyserial wraps the system's words in its own, and repeats the address."""
    inner = error.__context__ or error
    if isinstance(inner, BlockingIOError):
        return "another program is using it"
    return str(getattr(inner, "strerror", None) or error)
