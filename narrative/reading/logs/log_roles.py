"""The part that each column of a log plays."""

import re
from collections.abc import Sequence

from narrative.errors import InputError
from narrative.reading.logs.spans import lifecycle
from narrative.reading.tables import time_columns
from narrative.reading.tables.grid import STAMPED_WORDS, WORDS
from narrative.reading.tables.time_columns import Source
from narrative.reading.values import conventions
from narrative.reading.values.kinds import FILLED, CellKind, cell_kind
from narrative.reading.values.options import NONE, Options
from narrative.reading.values.table import Table, as_cells, fold, listed, quoted

_STATES = {"on", "off", "open", "opened", "close", "closed", "present", "absent"}
_SURE_LABEL = range(3)  # Names of these ranks in LABEL are labels, even over numeric codes.


class Roles:
    """The columns that play each part; empty where none does. Each takes its own from `rest`."""

    def __init__(self, table: Table, options: Options) -> None:
        self._table, sources = table, time_columns.time_sources(table)
        self.rest = [c for c in range(len(table.kinds)) if not any(c in own for own in sources)]
        self.time = time_columns.main_time(table, sources, options) or self._likely_time()
        declared, paired = lifecycle(table, table.called(conventions.LIFECYCLE))
        self.end: Source = ()
        if options.end_column is not None:
            self.end = time_columns.named_time(table, sources, options.end_column, "end_column")
        elif not paired:  # A life cycle's pairs outrank any column of ends or durations.
            self.end = self._end([source for source in sources if source[-1] not in self.time])
        self._take([*self.time, *self.end])
        durations = table.find(options.duration_column or NONE, "duration_column")
        if durations and not options.end_column:
            self.end = ()
        elif options.duration_column is None and not (self.end or paired):
            named = table.called(conventions.DURATION, table.of_kind(*FILLED, among=self.rest))
            durations = [c for c in named if not conventions.is_of_case(table.names[c])]
        self.duration = self._take(durations[:1])
        lasting = bool(self.end or self.duration)
        asked = table.find(options.label_column, "label_column") if options.label_column else []
        self.subject = self._take(self._subject(options, asked))
        phased = [] if lasting else lifecycle(table, [c for c in self.rest if c not in asked])[0]
        # "start" and "stop" may be all that the log says, and are then its labels.
        alone = table.of_kind(CellKind.TEXT, CellKind.NUMBER, among=self.rest) == phased
        self.lifecycle = self._take([] if alone else phased)
        self.state = None if lasting else self._state()  # a sensor's ON or OFF
        # It tells apart runs of one activity that overlap.
        instances = table.called(conventions.INSTANCE, self.rest) if self.lifecycle else []
        self.instance = self._take(instances[:1])
        label = asked or next(iter(table.classifiers.values()), [])
        keys = label if label in table.classifiers.values() else []  # as the file declares them
        label = [key for key in keys if key not in (declared or self.lifecycle)]
        if not label and len(asked) == 1 and self._is_fractional(asked[0]):
            raise self._not_events(asked[0])
        self.label = self._take(label or asked or self._label(lasting=lasting))

    def _take(self, columns: Sequence[int]) -> list[int]:
        self.rest = [column for column in self.rest if column not in columns]
        return list(columns)

    def _likely_time(self) -> Source:
        table = self._table
        likely = table.called(conventions.TIME) + table.called(conventions.START)
        if not (likely := likely + table.of_kind(CellKind.CLOCK)):
            raise InputError(
                f"has no column of times among {listed(table.names)}, and events need them. Name "
                "one with --time_column, or check --delimiter. For plain numbers, use "
                "truce-caption."
            )
        if table.kinds[likely[0]] is not CellKind.NUMBER:  # Numbers may be a spreadsheet's days.
            raise time_columns.unreadable_times(table, (likely[0],), 0)
        return (likely[0],)

    def _end(self, others: list[Source]) -> Source:
        table = self._table
        if not table.named:
            return others[0] if len(others) == 1 and others[0] > self.time else ()
        for source in others:
            name = table.names[source[-1]]
            # In XES, an event with a start of its own is stamped when it completes.
            completes = name == "time:timestamp" and table.names[self.time[-1]] in conventions.START
            # One end for many starts is that of the export's range.
            gaps = (not as_cells(table.columns[column]).filled.all() for column in source)
            own = len(table) < 3 or any(map(self._varies, source)) or any(gaps)
            if own and (
                completes or (name in conventions.END and not conventions.is_of_case(name))
            ):
                return source
        return ()

    def _subject(self, options: Options, labels: list[int]) -> list[int]:
        table = self._table
        if options.subject_column is not None:
            return table.find(options.subject_column, "subject_column")
        filled = [c for c in table.of_kind(*FILLED, among=self.rest) if c not in labels]
        cases = table.called(conventions.CASE, filled)
        for column in cases + table.called(conventions.SUBJECT, filled):
            # In a calendar, "Subject" is words that say what happens, and no other column does.
            if fold(table.names[column]) == "subject" and not any(map(self._is_sure, filled)):
                worded = [" " in t and not t[-1].isdigit() for t in table.sample_texts(column)]
                if sum(worded) * 2 > len(worded) or "startdate" in map(fold, table.names):
                    continue
            # A name on each row of a long log identifies the row, and would leave no sequences.
            if not 50 <= len(table) <= 100_000 or len(table.categories(column).names) < len(table):
                return [column]
        return []

    def _state(self) -> int | None:
        """The column of ON and OFF, in a log with a line for each reading of a named sensor."""
        table = self._table
        sensors = table.called(conventions.SENSOR, self.rest)
        for column in table.of_kind(CellKind.TEXT, CellKind.NUMBER, among=self.rest[1:]):
            texts = [text.lower() for text in table.sample_texts(column)]
            states = sum(text in _STATES or cell_kind(text) is CellKind.NUMBER for text in texts)
            sensed = sensors and table.kinds[column] is CellKind.TEXT
            if ("on" in texts or "off" in texts or sensed) and states >= 0.8 * len(texts) > 0:
                return column
        return None

    def _label(self, *, lasting: bool) -> list[int]:
        """Rows that have an end (`lasting`) are never measurements."""
        table, state = self._table, self.state
        texts = table.of_kind(CellKind.TEXT, among=self.rest)
        numeric = table.of_kind(CellKind.NUMBER, among=self.rest)
        measured = list(filter(self._is_measurement, numeric))
        coded = [column for column in numeric if column not in measured]
        codes = [column for column in coded if self._is_sure(column) or not texts]
        named = table.called(conventions.LABEL, texts + codes)
        named = named or table.called(conventions.EVENT_CODE, filter(self._recurs, coded))
        if named and self._is_sure(named[0]):
            return self._preferred(named[0], list(filter(self._is_sure, named)))
        varied = list(filter(self._varies, texts))
        worded = table.delimiter in (WORDS, STAMPED_WORDS)
        if state is not None:
            activity = [column for column in texts if column > state and not table.named]
            sensors = table.called(conventions.SENSOR, varied) or [c for c in varied if c < state]
            return (activity if worded else activity[-1:]) or [*sensors[:1], state]
        if worded and not table.named and len(self.rest) > 1:
            last = as_cells(table.columns[self.rest[-1]])
            if not last.filled.all() or " " in "".join(last[:200].texts()):
                return self.rest  # the words of a message
        if lasting and not texts and not named and len(numeric) == 1:
            return numeric
        names_series = not named or table.names[named[0]] in conventions.SERIES_NAME
        if measured and not lasting and (names_series or not varied):
            raise self._not_events((table.called(conventions.VALUE, measured) or measured)[0])
        if named:
            states = table.called(conventions.VALUE, named)
            if states and table.names[named[0]] in conventions.SENSOR:
                return [named[0], states[0]] if named[0] in varied else states[:1]
            return self._preferred(next((c for c in named if c in varied), named[0]), varied)
        if len(varied or texts) == 1:
            return varied or texts
        if texts:
            names = listed([table.names[column] for column in varied or texts])
            raise InputError(
                f"any of {names} could say what happened. Choose one with --label_column."
            )
        if numeric:
            raise self._not_events(numeric[0])
        raise InputError(
            f"has no filled column that says what happened, among {listed(table.names)}. Add one, "
            "or check --delimiter."
        )

    def _preferred(self, label: int, rivals: list[int]) -> list[int]:
        names = self._table.names
        if others := listed([names[column] for column in rivals if column != label], 6):
            taken = f"Labels are taken from {quoted(names[label])}."
            self._table.warnings.append(f"{taken} For {others}, pass --label_column.")
        return [label]

    def _is_sure(self, column: int) -> bool:
        return conventions.LABEL.rank(self._table.names[column]) in _SURE_LABEL

    def _varies(self, column: int) -> bool:
        return len(set(self._table.sample_texts(column))) > 1

    def _recurs(self, column: int) -> bool:
        texts = self._table.sample_texts(column)
        return len(set(texts)) * 2 <= len(texts)

    def _is_measurement(self, column: int) -> bool:
        name, texts = self._table.names[column], self._table.sample_texts(column)
        coded = name in conventions.LABEL and name not in conventions.VALUE
        many = not coded and len(set(texts)) > min(20, max(len(texts) // 2, 2))
        return not conventions.is_identifier(name) and (many or self._is_fractional(column))

    def _is_fractional(self, column: int) -> bool:
        """Whether numbers have decimals, other than an outline's, such as activity 1.2."""
        texts = self._table.sample_texts(column)
        fractions = sum(bool(re.search(r"[.,]\d*[1-9]", text)) for text in texts)
        numeric = self._table.kinds[column] is CellKind.NUMBER and fractions * 4 > len(texts)
        return numeric and not (self._is_sure(column) and self._recurs(column))

    def _not_events(self, column: int) -> InputError:
        return InputError(
            f"column {quoted(self._table.names[column])} holds measurements such as "
            f"{quoted(self._table.sample_texts(column)[0])}, not events. Describe the numbers with "
            "truce-caption, or find their unusual days with truce-narrate --metric. If a column "
            "says what happened, in words or whole numbers, name it with --label_column."
        )
