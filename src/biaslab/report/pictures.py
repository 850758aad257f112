"""A figure as the content of a file. Importing this does not import Matplotlib."""

from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure

NOTICE = "notice"
"""The label of a figure that only says why there is nothing to show, and its PNG's title."""
_SCREEN_DPI = 110
_MOST_PIXELS = 1800


def files(figure: "Figure") -> dict[str, bytes]:
    """The PNG and the PDF. The layout is settled once, or each would be drawn twice."""
    if engine := figure.get_layout_engine():
        engine.execute(figure)
        figure.set_layout_engine(None)
    return {form: content(figure, form) for form in ("png", "pdf")}


def content(figure: "Path | Figure", form: str) -> bytes:
    if isinstance(figure, Path):
        return figure.read_bytes()
    metadata = {"Title": figure.get_label() or None} if form == "png" else {"CreationDate": None}
    figure.savefig(file := BytesIO(), format=form, metadata=metadata)
    return file.getvalue()


def is_notice(figure: "Path | Figure") -> bool:
    if not isinstance(figure, Path):
        return figure.get_label() == NOTICE
    from PIL import Image

    with Image.open(figure) as picture:
        return picture.info.get("Title") == NOTICE


def for_screen(figure: "Path | Figure") -> tuple[bytes, int, int]:
    """A PNG of a third the size, with the width and height to show it at."""
    from PIL import Image

    with Image.open(BytesIO(content(figure, "png"))) as picture:
        width, height = (
            round(side * _SCREEN_DPI / picture.info["dpi"][0]) for side in picture.size
        )
        picture.thumbnail((_MOST_PIXELS, 2 * _MOST_PIXELS))
        colours = picture.convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE)
    colours.save(file := BytesIO(), "png")
    return file.getvalue(), width, height
