from xml.etree import ElementTree

import pytest

from regpress.formats.mathml import as_mathml


def outline(element):
    """`msub(x i)` for an element with children, and the text of one without."""
    inside = " ".join(filter(None, map(outline, element)))
    if element.tag in ("math", "mrow") or not len(element):
        return inside or element.text or ""
    return f"{element.tag}({inside})"


@pytest.mark.parametrize(
    ("tex", "expected"),
    [
        (r"\hat\beta_1^2", "msubsup(mover(β ˆ) 1 2)"),
        (r"\sum_{i=1}^n \int_0^1", "munderover(∑ i = 1 n) msubsup(∫ 0 1)"),
        (r"\max_b \log_2 x", "munder(max b) msub(log 2) x"),
        (r"\frac{a}{\sqrt[3]{b}}", "mfrac(a mroot(b 3))"),
        (r"\mathbf{x} \mathbb{R} \mathbb{E} \mathcal{N} \boldsymbol\beta", "𝐱 ℝ 𝔼 𝒩 𝜷"),
        (r"\begin{bmatrix}1&2\\3&4\end{bmatrix}", "[ mtable(mtr(mtd(1) mtd(2)) mtr(mtd(3) mtd(4))) ]"),
        (r"\underbrace{a}_{b} \overset{p}{\to}", "munder(munder(a ⏟) b) mover(→ p)"),
        (r"\left(a\middle|b\right.", "( a | b"),
        (r"a < \text{<b>\&}", "a < <b>&"),
    ],
)
def test_tex_has_the_same_structure_in_mathml(tex, expected):
    assert outline(ElementTree.fromstring(as_mathml(tex))) == expected


def test_what_mathml_cannot_say_is_left_to_be_drawn():
    assert as_mathml(r"\rule{1em}{1em}") is None
