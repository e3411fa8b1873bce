from importlib import metadata

import pytest

from truce_jax.libraries import MisfitError, explaining_misfits

REQUIRES = {
    "truce-jax": ["jax<0.12.2", "flax>=0.12.10", "tqdm", 'torch; extra == "bertscore"'],
    "jax": ["jaxlib==0.12.1"],
}
SOUND = {"jax": "0.12.1", "jaxlib": "0.12.1", "flax": "0.12.12", "tqdm": "4.70"}


def crash_with(monkeypatch, versions):
    def version(name):
        if not versions.get(name):
            raise metadata.PackageNotFoundError(name)
        return versions[name]

    monkeypatch.setattr(metadata, "requires", REQUIRES.get)
    monkeypatch.setattr(metadata, "version", version)
    with explaining_misfits(), explaining_misfits():
        raise AttributeError("no attribute 'HiPrimitive'")


@pytest.mark.parametrize(
    ("change", "fault", "more"),
    [
        ({"jax": "0.12.2"}, "truce-jax needs jax<0.12.2, but 0.12.2 is installed.", ""),
        ({"jaxlib": "0.10.0"}, "jax needs jaxlib==0.12.1, but 0.10.0 is installed.", ""),
        ({"tqdm": None}, "truce-jax needs tqdm, but it is not installed.", " tqdm"),
    ],
)
def test_a_misfit_is_named_with_the_command_that_mends_it(monkeypatch, change, fault, more):
    with pytest.raises(MisfitError) as caught:
        crash_with(monkeypatch, SOUND | change)
    advice, command, cause = str(caught.value).split("\n")
    assert f"do not fit: {fault}" in advice
    assert command.endswith(f"-m pip install 'jax<0.12.2' 'flax>=0.12.10'{more}")
    assert "HiPrimitive" in cause


def test_a_crash_among_sound_libraries_is_left_as_it_is(monkeypatch):
    with pytest.raises(AttributeError):
        crash_with(monkeypatch, SOUND)
