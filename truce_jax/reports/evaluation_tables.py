"""Analyses, the judge's calibration and people's ratings, as Markdown tables."""

from collections.abc import Mapping
from typing import Any

from truce_jax.evaluation.tables import MISSING, markdown_table


def analyses_tables(results: Mapping[str, Any]) -> str:
    tables = []
    if "generated" in results:
        rows = [
            [f"{length} points", found["series"], *_shares(found, "class_accuracy", "true")]
            for length, found in results["generated"].items()
        ]
        tables.append(markdown_table(["Generated", "Series", "Class", "True"], rows))
    if found := results.get("composition"):
        rows = [["unseen classes", found["series"], *_shares(found, "program", "caption")]]
        tables.append(markdown_table(["Composition", "Series", "Program", "Caption"], rows))
    if "coverage" in results:
        rows = [[at["top_p"], *_shares(at, "coverage", "true")] for at in results["coverage"]]
        tables.append(markdown_table(["Top-p", "Coverage", "True"], rows))
    tables += [words_table(words, source) for source, words in results.get("words", {}).items()]
    return "\n".join(tables) or "No analysis applies to this run.\n"


def words_table(words: Mapping[str, list[str]], source: str) -> str:
    rows = [[module, ", ".join(listed) or MISSING] for module, listed in words.items()]
    chooser = "prior" if source == "prior" else "inference network"
    return markdown_table(["Module", f"Words, by the {chooser}'s program"], rows)


def calibration_table(groups: Mapping[str, Mapping[str, float]]) -> str:
    rows = [
        [name, found["captions"], *_shares(found, "share", "true", "true_of_others")]
        for name, found in groups.items()
    ]
    return markdown_table(["Pattern", "Understood", "Of all", "True", "True of others"], rows)


def ratings_table(results: Mapping[str, Any]) -> str:
    found = [
        (name, question, scores)
        for name, questions in results["systems"].items()
        for question, scores in questions.items()
    ]
    if results["kind"] == "narratives":
        headings = ["System", "Criterion", "Mean", *"012345"]
        rows = [
            [name, question, MISSING if s["mean"] is None else f"{s['mean']:.2f}", *s["counts"]]
            for name, question, s in found
        ]
    else:
        headings = ["System", f"{found[0][1].title()}, by majority", "Decided", "Tied or unrated"]
        rows = [[name, *_shares(s, "share"), s["decided"], s["undecided"]] for name, _, s in found]
    table = markdown_table(headings, rows)
    if results["agreement"] is None:
        return table
    return f"{table}\nTwo raters give the same answer {results['agreement']:.1%} of the time.\n"


def _shares(scores: Mapping[str, Any], *keys: str) -> list[str]:
    return [MISSING if scores[key] is None else f"{scores[key]:.1%}" for key in keys]
