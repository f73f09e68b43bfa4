"""Labels the cells of a table for narrow screens, where rows are stacked and column headings are hidden."""

import re

from markupsafe import Markup

_HEADING = re.compile(r"<t[hd]\b[^>]*>(.*?)</t[hd]>", re.DOTALL)
_NOT_A_LABEL = re.compile(r'<svg.*?</svg>|<span class="unseen">.*?</span>|<[^>]*>', re.DOTALL)
_ROW_OR_CELL = re.compile(r"<(tr|th|td)\b")


def labelled(table: Markup) -> Markup:
    """Copy each column's heading into its cells as `data-label`, which the CSS shows on narrow screens.

    Text from users has already been escaped, so it cannot be mistaken for a tag.

    >>> print(labelled(Markup("<thead><th>Won</th></thead><tr><td>3</td></tr>")))
    <thead><th>Won</th></thead><tr><td data-label="Won">3</td></tr>
    """
    head, end, body = str(table).partition("</thead>")
    labels = [_NOT_A_LABEL.sub("", heading).strip() for heading in _HEADING.findall(head)]
    left = iter(labels)

    def with_label(tag: re.Match[str]) -> str:
        nonlocal left
        if tag[1] == "tr":
            left = iter(labels)
        elif (label := next(left, "")) and tag[1] == "td":
            return f'<td data-label="{label}"'
        return tag[0]

    return Markup(head + end + _ROW_OR_CELL.sub(with_label, body))
