"""The frame of a self-contained page, which may run no script and fetch nothing."""

import html
from importlib import resources


def document(*, title: str, lang: str, stylesheet: str, body: str) -> str:
    """`body` is HTML, and `stylesheet` the name of a file in this package."""
    style = resources.files(__package__).joinpath(stylesheet).read_text("utf-8")
    return f"""<!DOCTYPE html>
<html lang="{lang}">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{html.escape(title)}</title>
<style>
{style}</style>
</head>
<body>
<main>
<h1>{html.escape(title)}</h1>
{body}
</main>
</body>
</html>
"""
