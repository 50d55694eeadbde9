"""Redraws the pictures in images/ from the manual's own examples. Needs pdftoppm: python docs/make_images.py"""

import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image, ImageOps

import regpress

DOCS = Path(__file__).resolve().parent
sys.path.insert(0, str(DOCS.parent / "tests"))
from examples import lay_out  # noqa: E402

ONE_TABLE_A_PAGE = "document: {formats: pdf, templates: look}\n"
STYLE = ".regpress-table { break-after: page; } @page { @bottom-center { content: none; } }"


def built(page: Path, scratch: Path, extra: str = "") -> Path:
    (folder := scratch / page.stem / "look").mkdir(parents=True)
    (folder / "extra.css").write_text(STYLE)
    lay_out(page, folder.parent)
    spec = folder.parent / "spec.yaml"
    spec.write_text(spec.read_text("utf-8").partition("\ndocument:")[0] + "\n" + extra, "utf-8")
    return regpress.build(spec, folder.parent / "out").folder


def pages(folder: Path, dpi: int) -> list[Image.Image]:
    subprocess.run(["pdftoppm", "-r", str(dpi), "-gray", "-png", folder / "spec.pdf", folder / "page"], check=True)
    images = [Image.open(path).convert("L") for path in sorted(folder.glob("page-*.png"))]
    return [ImageOps.expand(image.crop(ImageOps.invert(image).getbbox()), dpi // 6, 255) for image in images]


def save_sheet(images: list[Image.Image], columns: int, name: str) -> None:
    rows = [images[start : start + columns] for start in range(0, len(images), columns)]
    width, heights = max(image.width for image in images), [max(image.height for image in row) for row in rows]
    sheet = Image.new("RGB", (width * columns, sum(heights)), "white")
    for index, row in enumerate(rows):
        for column, image in enumerate(row):
            sheet.paste(image, (column * width + (width - image.width) // 2, sum(heights[:index])))
    sheet.save(DOCS / "images" / name, optimize=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        save_sheet(pages(built(DOCS.parent / "README.md", Path(scratch), ONE_TABLE_A_PAGE), 200), 1, "table.png")
        save_sheet(pages(built(DOCS / "tables.md", Path(scratch), ONE_TABLE_A_PAGE), 130)[:6], 3, "gallery.png")
        plots = built(DOCS / "figures.md", Path(scratch)) / "plots"
        names = ["scatter", "line", "bar", "histogram", "coefficients", "event", "curve", "residuals", "projection"]
        save_sheet([Image.open(plots / f"{name}.png").convert("RGB").reduce(3) for name in names], 3, "figures.png")
