"""A matplotlib backend that shows figures as the inline one does, but draws each once, not twice."""

import base64
import io
import struct
import zlib
from typing import Any

import numpy as np
from IPython.display import publish_display_data
from matplotlib._pylab_helpers import Gcf
from matplotlib.backends.backend_agg import FigureCanvasAgg

FigureCanvas = FigureCanvasAgg
_SIDE = 1400
_shown: list[Any] = []


def png(figure: Any) -> bytes:
    """The figure, drawn at its own size or smaller, with room for any label that hangs over its edge."""
    if not isinstance(figure.canvas, FigureCanvasAgg):
        FigureCanvasAgg(figure)
    dpi = min(figure.dpi, _SIDE / max(figure.get_size_inches()))
    if dpi == figure.dpi and not _overhangs(figure):
        return _encoded(np.asarray(figure.canvas.buffer_rgba()))
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=dpi, bbox_inches="tight")
    return file.getvalue()


def _encoded(pixels: Any) -> bytes:
    """A PNG with no row filters. Trying each, as Pillow does, takes twice as long and gains a plot little."""
    packer = zlib.compressobj(1)
    rows = [packer.compress(b"\0" + row.tobytes()) for row in pixels]
    header = struct.pack("!II5B", pixels.shape[1], pixels.shape[0], 8, 6, 0, 0, 0)
    chunks = (b"IHDR" + header, b"".join((b"IDAT", *rows, packer.flush())), b"IEND")
    framed = (struct.pack(f"!I{len(c)}sI", len(c) - 4, c, zlib.crc32(c)) for c in chunks)
    return b"".join((b"\x89PNG\r\n\x1a\n", *framed))


def _overhangs(figure: Any) -> bool:
    """Draw the figure, and say whether there is ink on its edge, or a legend or axis label beyond it."""
    figure.canvas.draw()
    pixels = np.asarray(figure.canvas.buffer_rgba())
    edges = (pixels[:2], pixels[-2:], pixels[:, :2], pixels[:, -2:])
    if pixels[0, 0, 3] != 255 or any((edge != pixels[0, 0]).any() for edge in edges):
        return True
    labels = [a for x in figure.axes for a in (x.get_legend(), x.xaxis.label, x.yaxis.label) if a is not None]
    boxes = (artist.get_window_extent() for artist in (*labels, *figure.legends, *figure.texts))
    return any(
        box.width and not all(figure.bbox.contains(*corner) for corner in box.corners()) for box in boxes
    )


def show(*args: object, **kwargs: object) -> None:
    for manager in Gcf.get_all_fig_managers():
        figure = manager.canvas.figure
        _shown.append(manager)
        Gcf.destroy(manager)
        if figure.axes or figure.lines:
            image = base64.b64encode(png(figure)).decode()
            publish_display_data({"image/png": image, "text/plain": repr(figure)})


def keep_for_checks() -> None:
    """Make the figures that were shown last current again, so that a check can use `plt.gca()`."""
    for number, manager in enumerate(_shown, max(Gcf.figs, default=0) + 1):
        manager.num = number
        Gcf._set_new_active_manager(manager)
    _shown.clear()


def start_cell() -> None:
    for manager in Gcf.get_all_fig_managers():
        Gcf.destroy(manager)
    _shown.clear()
