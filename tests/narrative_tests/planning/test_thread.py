import dataclasses
import itertools
import re

import numpy as np
import pytest

from narrative.domains import Domain, ManualRule, load_domain
from narrative.domains.associations import Association
from narrative.planning.thread import Distances, spanning_thread
from narrative.telling.topic import tell
from tests.narrative_tests.logs import (
    accounts,
    clockwork,
    household,
    log_of,
    mentions_of,
    random_log,
)
from tests.trials.flow_counts import flows
from tests.trials.planted_changes import Source


def all_trees(size):
    """Every tree rooted at 0 in which the last node is a leaf, as each other node's parent."""
    for parents in itertools.product(range(size - 1), repeat=size - 1):
        ancestors = list(range(size))
        for _ in range(size):
            ancestors = [parents[node - 1] if node else 0 for node in ancestors]
        if not any(ancestors):
            yield dict(enumerate(parents, 1))


@pytest.mark.parametrize("seed", range(25))
def test_the_thread_is_the_lightest_tree_whose_last_event_is_a_leaf(seed):
    weeks = accounts(random_log(seed), domain="adl", preset="paper", period="week")
    mentions, edges = max(weeks, key=lambda week: week.frame.events).draft
    nodes = mentions[: 2 + seed % 5]
    distances = Distances(nodes, edges, 86400 * 10**6)
    thread, size = spanning_thread(distances), len(nodes)
    order, parents = list(thread), {node: parent for node, parent in thread.items() if node}
    table = [[distances.between(a, b) for b in range(size)] for a in range(size)]
    np.testing.assert_allclose([distances.from_node(a) for a in range(size)], table)

    def weight(parents):
        return sum(table[child][parent] for child, parent in parents.items())

    assert parents in list(all_trees(size))
    assert weight(parents) == pytest.approx(min(map(weight, all_trees(size))))
    assert sorted(order) == list(range(size))
    assert (order[0], order[-1]) == (0, size - 1)


def test_the_default_thread_has_fewer_jumps_and_references_than_the_papers():
    ours, papers = flows(Source("simulated", household(60), "adl", threshold=0.4))
    assert ours.backward_jumps == 0 < papers.backward_jumps
    assert ours.references_back == 0 < papers.references_back


def links(log, domain, **options):
    (account,) = accounts(log, domain=domain, **options)
    return {m.claim.label: m.link for m in mentions_of(account)}


def test_a_shared_circumstance_associates_two_events():
    events = [(0, 0, "a"), (0, 1, "b"), (0, 2, "c"), (0, 20, "d")]
    log = log_of(events, attributes={"Place": ["hall", "yard", "hall", None]})
    found = links(log, Domain(circumstances=("place",)), preset="paper", threshold=1)
    assert (found["c"].parent.claim.label, found["c"].association) == ("a", Association.SIMILARITY)
    assert found["c"].shared == ("Place", "hall")
    assert links(log, None, preset="paper", threshold=1)["c"].parent.claim.label == "b"


@pytest.mark.parametrize(("within", "parent"), [(None, "a"), (7200, "a"), (7199, "b")])
def test_a_manual_rule_links_events_within_its_reach(within, parent):
    log = log_of((0, hour, label) for hour, label in enumerate("abcd"))
    domain = Domain(rules=(ManualRule(first="a", then="c", likelihood=0.5, within=within),))
    assert links(log, domain, preset="paper", threshold=1)["c"].parent.claim.label == parent


def test_a_missing_meal_is_told_beside_another_meal():
    hours = {"Grooming": 7, "Breakfast": 8, "Leaving": 9, "Dinner": 19, "Toileting": 22}
    events = [(day, hour, label) for day in range(20) for label, hour in hours.items()]
    events.remove((9, 19, "Dinner"))
    events += [(9, 4, "Showering"), (9, 15, "Snack"), (9, 17, "Spare_Time/TV")]
    unwatched = dataclasses.replace(load_domain("adl"), concerns=())
    events.remove((2, 19, "Dinner"))  # so that its absence is no alert, which would come first
    events += [(day, hour, label) for day in (20, 21) for label, hour in hours.items()]
    events.remove((20, 19, "Dinner"))
    order = list(links(log_of(events), unwatched, day="2024-03-13"))
    assert abs(order.index("Dinner") - order.index("Snack")) == 1


def test_a_second_event_of_a_kind_is_a_repetition_and_not_an_addition():
    log = log_of([*clockwork(20), (9, 1, "backup"), (9, 5, "backup")])
    for seed in range(4):
        (account,) = accounts(log, day="2024-03-13", seed=seed)
        assert not re.search("(?i)in addition|also", tell(account).text)


def test_a_domain_can_change_the_preferences():
    log = log_of([(0, 0, "Snack"), (0, 1, "Leaving"), (0, 2, "Lunch"), (0, 20, "Grooming")])
    adl = load_domain("adl")
    indifferent = dataclasses.replace(adl, preferences={Association.SAME_CATEGORY: 1.0})
    parents = [
        links(log, d, preset="paper", threshold=1)["Lunch"].parent for d in (adl, indifferent)
    ]
    assert [parent.claim.label for parent in parents] == ["Snack", "Leaving"]
