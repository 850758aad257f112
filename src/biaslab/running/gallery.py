"""Copies the figures named on the command line into the gallery that the docs show."""

import shutil
import sys
from pathlib import Path

if __name__ == "__main__":
    gallery = Path("figures/gallery")
    gallery.mkdir(exist_ok=True)
    for figure in map(Path, sys.argv[1:]):
        shutil.copyfile(figure, gallery / f"{figure.parent.name}_{figure.name}")
