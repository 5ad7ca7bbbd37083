"""Text with its LaTeX set as MathML. The converter passes markup and links through, so its tree is copied by rule."""

import html
import re
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markupsafe import Markup, escape

from evolution.report.text import inert

# As in Pandoc, a lone dollar opens only before a non-space and closes only after one and not before a digit: prices.
_FORMULA = re.compile(
    r"\$\$(?P<dollars>.{1,2000}?)\$\$|\\\[(?P<brackets>.{1,2000}?)\\\]|\\\((?P<round>.{1,2000}?)\\\)"
    r"|(?<![\\\w$])\$(?=\S)(?P<dollar>[^$\n]{1,2000})(?<=[^\s\\])\$(?![\w$])"
    r"|(?P<boxed>\\boxed\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\})",
    re.DOTALL,
)
_DEFINES = re.compile(r"\\(?:def|newcommand|newenvironment)")
"""A few nested macros expand without bound."""
_TAGS = {
    *("math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mfrac", "msqrt", "mroot", "mstyle", "menclose"),
    *("msub", "msup", "msubsup", "munder", "mover", "munderover", "mtable", "mtr", "mtd"),
}
_ATTRIBUTES = {
    *("display", "displaystyle", "mathvariant", "stretchy", "fence", "form", "accent", "movablelimits", "notation"),
    *("linethickness", "columnalign", "width", "lspace", "rspace", "minsize", "maxsize"),
}
_MODEST = re.compile(r"[a-z -]+|\d(?:\.\d+)?(?:em|ex|pt|px)?")
_CHARACTER = re.compile(r"&#x[0-9A-Fa-f]+;")


def typeset(text: str) -> Markup:
    text, parts, place = inert(text), [], 0
    for match in _FORMULA.finditer(text):
        parts += [escape(text[place : match.start()]), _formula(match)]
        place = match.end()
    return Markup().join([*parts, text[place:]])


def _formula(match: re.Match[str]) -> Markup:
    """What cannot be set is shown as it was written."""
    latex, display = match[match.lastindex or 0], "block" if match["dollars"] or match["brackets"] else "inline"
    if _DEFINES.search(latex):
        return escape(match[0])
    try:
        return _copy(convert_to_element(latex, display=display))
    except Exception:  # The converter has no base class for its errors, and raises built-in ones too.
        return escape(match[0])


def _copy(element: Element) -> Markup:
    attributes = Markup().join(
        Markup(' {}="{}"').format(name, value)
        for name, value in element.items()
        if name in _ATTRIBUTES and _MODEST.fullmatch(value)
    )
    text = inert(_CHARACTER.sub(lambda code: html.unescape(code[0]), element.text or ""))
    tag = element.tag if element.tag in _TAGS else "mrow"
    return Markup("<{0}{1}>{2}{3}</{0}>").format(tag, attributes, text, Markup().join(map(_copy, element)))
