import json

import pytest


@pytest.fixture(scope="session")
def authors_file(shared_data):
    """Reads one of the authors' files into (series, captions, class) triples."""

    def read(name):
        rows = json.loads((shared_data / "truce" / f"{name}.json").read_text()).values()
        return [
            (
                row["series"],
                [text if isinstance(text, str) else text[0] for text in row["annotations"]],
                row["meta"].get("label", {}).get("labels"),
            )
            for row in rows
        ]

    return read
