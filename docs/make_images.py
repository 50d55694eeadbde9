"""Redraws the pictures in images/ from the manual's own examples. Needs pdftoppm: python docs/make_images.py"""

import re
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
SMALL_FIGURES = "defaults: {figures: {formats: png, dpi: 96}}\n"
KINDS = ["scatter", "lines", "bar", "histogram", "event", "curve", "stacked", "forecast", "survival"]
KINDS += ["coefficients", "residuals", "projection"]
SHOWN_PAGES = {"colonial_origins": "2", "castle_doctrine": "3"}
COLORS = 256
GREYS = 16
STYLE = ".regpress-table { break-after: page; } @page { @bottom-center { content: none; } }"


def built(page: Path, scratch: Path, extra: str = "") -> Path:
    folder = scratch / page.stem / "look"
    folder.mkdir(parents=True)
    (folder / "extra.css").write_text(STYLE)
    lay_out(page, folder.parent)
    spec = folder.parent / "spec.yaml"
    spec.write_text(spec.read_text("utf-8").partition("\ndocument:")[0] + "\n" + extra, "utf-8")
    return regpress.build(spec, folder.parent / "out").folder


def pages(folder: Path, dpi: int) -> list[Image.Image]:
    subprocess.run(["pdftoppm", "-r", str(dpi), "-gray", "-png", folder / "spec.pdf", folder / "page"], check=True)
    images = [Image.open(path).convert("L") for path in sorted(folder.glob("page-*.png"))]
    return [ImageOps.expand(image.crop(ImageOps.invert(image).getbbox()), dpi // 6, 255) for image in images]


def sheet(images: list[Image.Image], columns: int) -> Image.Image:
    rows = [images[start : start + columns] for start in range(0, len(images), columns)]
    width = max(image.width for image in images)
    heights = [max(image.height for image in row) for row in rows]
    whole = Image.new("RGB", (width * columns, sum(heights)), "white")
    for index, row in enumerate(rows):
        for column, image in enumerate(row):
            whole.paste(image, (column * width + (width - image.width) // 2, sum(heights[:index])))
    return whole


def save_small(image: Image.Image, path: Path) -> None:
    """Few colours keep the repository small."""
    image.quantize(COLORS, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(path, optimize=True)


def save_figures(plots: Path) -> None:
    """Each figure that the page shows by name, and the kinds together on one sheet."""
    folder = DOCS / "images" / "figures"
    folder.mkdir(exist_ok=True)
    for name in re.findall(r"images/figures/(\w+)\.png", (DOCS / "figures.md").read_text("utf-8")):
        if name == "kinds":
            image = sheet([Image.open(plots / f"{kind}.png").convert("RGB") for kind in KINDS], 3)
        else:
            image = Image.open(plots / f"{name}.png").convert("RGB")
        save_small(image, folder / f"{name}.png")


def save_pages(scratch: Path) -> None:
    """The upper part of a page of two shipped specs, side by side."""
    images = []
    for name, page in SHOWN_PAGES.items():
        folder = regpress.build(DOCS.parent / "specs" / f"{name}.yaml", scratch / name).folder
        command = ["pdftoppm", "-r", "130", "-f", page, "-l", page, "-singlefile", "-png", f"{name}.pdf", "page"]
        subprocess.run(command, cwd=folder, check=True)
        image = Image.open(folder / "page.png").convert("RGB")
        margin = image.width // 14
        upper = image.crop((margin, margin // 2, image.width - margin, image.height * 3 // 4))
        images.append(ImageOps.expand(ImageOps.expand(upper, 1, "silver"), 8, "white"))
    save_small(sheet(images, 2), DOCS / "images" / "pages.png")


def main(scratch: Path) -> None:
    save_pages(scratch)
    table = pages(built(DOCS.parent / "README.md", scratch, ONE_TABLE_A_PAGE), 200)
    sheet(table, 1).save(DOCS / "images" / "table.png", optimize=True)
    tables = pages(built(DOCS / "tables.md", scratch, ONE_TABLE_A_PAGE), 130)
    sheet(tables, 4).quantize(GREYS).save(DOCS / "images" / "gallery.png", optimize=True)
    save_figures(built(DOCS / "figures.md", scratch, SMALL_FIGURES) / "plots")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
