"""Measures quality or speed: python -m launch.measure NAME [--help]"""

import argparse
import importlib
import sys

from narrative.errors import InputError
from truce_jax.evaluation.tables import markdown_table

# Each is a module with `main(parser)`. Only the one that is asked for is imported.
MEASUREMENTS = {
    "launch.measure.benchmark": "Speed and memory, against their targets",
    "launch.measure.features": "The time of every feature, as a command and in Python",
    "launch.measure.accelerator": "Whether a GPU or a TPU agrees with the CPU, and their speeds",
    "launch.measure.time_pages": "The size of HTML pages, and how soon their search responds",
    "launch.measure.seeds": "A config's scores under each of several seeds",
    "launch.measure.cross_validate": "A config's scores, without the test split",
    "launch.measure.curve": "How truth, what is said and overlap trade off, in finished runs",
    "tests.trials.caption_quality": "Whether captions of real series are true",
    "tests.trials.story_quality": "Whether stories redraw their charts, and name what people name",
    "tests.trials.checked_sentences": "Whether the checker agrees with labelled sentences",
    "tests.trials.read_back": "Whether the checker supports our texts, and refutes altered ones",
    "launch.measure.wording_network": "The inference network as a reader, beside the grammar",
    "tests.trials.drivers": "Whether a report names a planted segment, and RobustSpot's",
    "launch.measure.engines": "Whether Spark and Dask give the same report as pandas",
    "tests.trials.turning_points": "Phases against people's marks, and the finding of seasons",
    "tests.trials.humps_and_groups": "Whether alt text finds humps and groups, and none in noise",
    "tests.trials.odd_series": "Whether a comparison names a planted odd series",
    "tests.trials.planted_changes": "Whether a day's story tells a planted change",
    "tests.trials.lasting_changes": "Whether an overview tells a planted lasting change",
    "tests.trials.alert_rates": "How often a home raises an alert",
    "tests.trials.hdfs": "Whether abnormal cases rank first, with mined rules and without",
    "tests.trials.flow_counts": "How smoothly the default thread and the paper's run",
    "tests.trials.planted_anomalies": "Whether a metric's planted anomaly is ranked first",
    "tests.trials.numenta": "Metrics' alerts against the Numenta Anomaly Benchmark",
    "tests.trials.shop": "Whether a fault in an online shop is found, and its service named",
    "tests.trials.server_troubles": "Whether a trouble planted in a server's log is told",
    "tests.trials.replay": "Whether a watch tells each trouble once, through rotations and kills",
    "tests.trials.loghub": "Templates and alerts against Loghub's labels",
}
MODULES = {module.rpartition(".")[2]: module for module in MEASUREMENTS}


def main() -> int | None:
    name = sys.argv.pop(1) if len(sys.argv) > 1 else "--help"
    if name not in MODULES:
        rows = [(short, MEASUREMENTS[module]) for short, module in MODULES.items()]
        listing = f"{__doc__}\n\n{markdown_table(['Name', 'What it measures'], rows)}"
        if name in ("--help", "-h"):
            print(listing, end="")
            return 0
        print(f"error: there is no measurement named {name!r}.\n{listing}", end="", file=sys.stderr)
        return 2
    module = importlib.import_module(MODULES[name])
    parser = argparse.ArgumentParser(
        prog=f"python -m launch.measure {name}",
        description=module.__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    try:
        return module.main(parser)
    except (InputError, FileNotFoundError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    sys.exit(main())
