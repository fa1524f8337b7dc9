r"""The comparison's tables as LaTeX: a file to `\input`, which also compiles on its own."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import replace

from platform_plugins.comparison import tables, verdict
from platform_plugins.comparison.analysis import Comparison
from platform_plugins.comparison.layout import Cell, ReportTable

_CHARACTERS_PER_LINE = 112
_ROWS_PER_PAGE = 44
_SHORT_HEADING = 14  # characters; a longer heading may wrap

_OPENING = r"""% \input this into a document that loads booktabs and graphicx, or compile it alone.
\def\comparisonend{}
\expandafter\ifx\csname @nodocument\endcsname\relax\else
  \documentclass{article}
  \usepackage{booktabs,graphicx}
  \usepackage[margin=2cm]{geometry}
  \def\comparisonend{\end{document}}
  \begin{document}
\fi
% Shrinks a table only if it is too wide.
\providecommand\comparisonfit[1]{%
  \resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{#1}}
% A character that pdfLaTeX cannot set is shown by its code point.
\providecommand\comparisonchar[2]{%
  \ifdefined\Umathchar#1\else\ifcsname u8:\detokenize{#1}\endcsname#1\else[U+#2]\fi\fi}
"""

_SYMBOLS = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},  # these would continue a \\
    **{character: rf"\texttt{{\char{ord(character)}}}" for character in '"`'},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "±": r"$\pm$",
}
# Known to pdfLaTeX, but an error in its default font encoding.
_ONLY_IN_T1 = "«»ÐðÞþĄąĐđĘęĮįŊŋŲųǪǫ\u02db\u201a„\u2039\u203a"


def render(comparison: Comparison) -> str:
    remarks = verdict.verdict(comparison) + comparison.notes
    lines = [_OPENING, *(f"% {_escaped(remark)}" for remark in remarks)]  # ready to paste
    for table in tables.main_tables(comparison):
        caption = _escaped(f"{table.caption} {verdict.method(comparison)}")
        label = rf"\label{{tab:{comparison.protocol.score}-{table.title.lower()}}}"
        for number, page in enumerate(_pages(table)):
            heading = rf"\caption{{{table.title}, continued.}}" if number else None
            lines += ["", r"\begin{table}[htbp]", r"\centering"]
            lines += [heading or rf"\caption{{{caption}}}{label}", r"\smallskip\footnotesize"]
            lines += [*_tabular(page), r"\end{table}"]
    return "\n".join([*lines, r"\comparisonend", ""])


def _pages(table: ReportTable) -> Iterator[ReportTable]:
    # A table without a column for each model would rather shrink than split.
    for part in table.parts(_CHARACTERS_PER_LINE) if table.is_grid else [table]:
        for start in range(0, len(part.rows), _ROWS_PER_PAGE):
            stop = start + _ROWS_PER_PAGE
            footer = part.footer if stop >= len(part.rows) else []
            yield replace(part, rows=part.rows[start:stop], footer=footer)


def _tabular(table: ReportTable) -> list[str]:
    columns = "l" + ("l" if table.has_deviations else "r") * len(table.header[1:])
    lines = [rf"\comparisonfit{{\begin{{tabular}}{{{columns}}}", r"\toprule"]
    lines.append(" & ".join(map(_heading, table.header, table.widths())) + r" \\")
    for rows in filter(None, (table.rows, table.footer)):
        lines += [r"\midrule", *(" & ".join(map(_cell, row)) + r" \\" for row in rows)]
    return [*lines, r"\bottomrule", r"\end{tabular}}"]


def _heading(title: str, column_width: int) -> str:
    width = max(column_width, _SHORT_HEADING)
    lines = [_escaped(line) for line in textwrap.wrap(title, width, break_on_hyphens=False)]
    return r"\shortstack[l]{" + r"\\".join(lines) + "}" if len(lines) > 1 else _escaped(title)


def _cell(cell: Cell) -> str:
    text = _escaped(cell.text)
    if cell.number is not None:
        text = text.replace("-", "$-$")
    return (rf"\textbf{{{text}}}" if cell.strong else text) + _escaped(cell.spread)


def _escaped(text: str) -> str:
    return re.sub(r"([-',])(?=\1)", r"\1{}", "".join(map(_character, text)))  # no ligatures


def _character(character: str) -> str:
    if character.isascii() or character in _SYMBOLS:
        return _SYMBOLS.get(character, character)
    if character in _ONLY_IN_T1:
        return rf"{{\fontencoding{{T1}}\selectfont {character}}}"
    return rf"\comparisonchar{{{character}}}{{{ord(character):04X}}}"
