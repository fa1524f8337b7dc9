"""What the HTML reports share: one look, and figures inside the page, so that it stands alone.

A report's template lives beside its code and extends `pages/base.html.jinja`. Its figures are
drawn inside `with figures.drawing(...)` and passed to it as `figures.inline_svg(...)`.
"""
