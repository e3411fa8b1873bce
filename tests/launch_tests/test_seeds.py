from launch.measure import seeds
from truce_jax.storage.configs import load_config


def test_the_split_decoder_words_programs_that_it_never_saw(shared_data, monkeypatch):
    monkeypatch.setenv("TRUCE_DATA_DIR", str(shared_data / "truce"))
    scores = seeds.scores_of(load_config("composition"), "validation")
    assert scores["Unseen: its caption"] >= 0.9 and scores["Class, 12 points"] >= 0.8


def test_the_table_has_each_seed_the_mean_and_the_worst():
    rows = seeds.table({7: {"True": 0.5, "CIDEr": 0.4}, 8: {"True": 1.0, "CIDEr": 0.2}})
    cells = [[cell.strip() for cell in row.split("|")[1:-1]] for row in rows.splitlines()[2:]]
    assert cells[0] == ["7", "50.0%", "0.400"]
    assert cells[2:] == [["Mean", "75.0%", "0.300"], ["Worst", "50.0%", "0.200"]]
