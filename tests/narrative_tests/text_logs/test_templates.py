import numpy as np
import pytest

from narrative.reading.text_logs.lines import request_wording
from narrative.reading.text_logs.skeletons import wording_of
from narrative.reading.text_logs.templates import group
from tests.trials import loghub


def templates(*messages):
    return group([wording_of(message) for message in messages], np.ones(len(messages))).names


@pytest.mark.parametrize(
    ("first", "second", "template"),
    [
        ("from 10.0.0.1:22", "from db.example.org", "from <*>"),
        ("sent 12 bytes (1.2 KB) in 3 ms", "sent 7 B in 1 s", "sent <*> in <*>"),
        ("id deadbeef-cafe-4bad-face-0123456789ab lost", "id 7 lost", "id <*> lost"),
        ("cannot open /etc/a", "cannot open C:\\Temp\\b", "cannot open <*>"),
        ("login at Fri Jun 17 07:07:00 2005", "login at Sat Jul  2 01:00:00 2005", "login at <*>"),
        ("delete blk_1 blk_-2 blk_3", "delete blk_9", "delete <*>"),
        ("lock tag=wifi held=true", "lock tag=audio held=false", "lock tag=<*> held=<*>"),
        ('lock tag="View Lock" set', 'lock tag="x" set', "lock tag=<*> set"),
        ("Invalid user bob from ::1", "Invalid user eve from ::2", "Invalid user <*> from <*>"),
    ],
)
def test_values_are_masked(first, second, template):
    assert templates(first, second) == (template,)


def test_words_that_say_what_happened_stay_apart():
    outcomes = [f"nightly backup job {word}" for word in ("started", "failed", "finished", "ok")]
    others = ["run status=ok", "run status=late", "got java.io.IOException", "got java.lang.Error"]
    others += ["got app.intent.SCREEN_ON", "got app.intent.SCREEN_OFF"]
    assert templates(*outcomes, *others) == (*outcomes, *others)


def test_a_place_with_many_words_is_a_value():
    tables = [f"vacuum of table {name} took 5 s" for name in ("cats", "dogs", "owls", "elks")]
    assert len(templates(*tables[:3])) == 3
    assert templates(*tables) == ("vacuum of table <*> took <*>",)


def test_rare_steps_of_a_route_are_values_and_common_ones_are_not():
    names = ["me", *(a + b for a in "abcdef" for b in "uvwxyz")]
    wordings = [request_wording("GET", f"/users/{name}/cart", "200") for name in names]
    found = group(wordings, np.array([50] + [1] * 36))
    assert found.names == ("GET /users/me/cart 2xx", "GET /users/<*>/cart 2xx")


def test_accuracy_counts_only_whole_groups():
    assert loghub.grouping_accuracy("aabbc", "xxyzz") == 2 / 5


def test_accuracy_on_loghub(shared_data):
    paths = sorted((shared_data / "raw_logs").glob("*.log.gz"))
    scores = [loghub.groupings(path)["templates"] for path in paths]
    assert len(scores) == 5 and np.mean(scores) >= 0.95
