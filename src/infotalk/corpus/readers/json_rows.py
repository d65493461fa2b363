"""The list of turns in a JSON file, at any depth, as the rows of a table."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from infotalk.corpus.files import File
from infotalk.corpus.losses import LeftOut, Loss
from infotalk.corpus.mends import DoubtError, Mend
from infotalk.corpus.readers.column_contents import are_turns, looks_like_speech
from infotalk.corpus.readers.columns import likely_meaning, meaning, possible_meaning, quoted
from infotalk.corpus.readers.json_turns import Record, flat_turns, name_of, text_of, unwrapped
from infotalk.corpus.readers.structured import at_path, parse_json
from infotalk.corpus.transcript import NotTranscriptError

Path = tuple[str | None, ...]  # keys; None stands for each item of a list, or of an object keyed by ids
_LOOKED_AT = 30  # items of each list, while the turns are looked for
_LARGE_LOSS = 0.5  # words in the lists that are not read, for each word in the one that is
_OF_TALK = {"utterances", "turns", "messages", "words", "transcript", "dialogue", "dialog", "conversation", "segments"}
_PARTS_OF_TALK = {"sections", "chapters", "pages"}  # lists whose items are no dialogues of their own
_LABELLED = re.compile(r"\w[\w ,]{0,40}: ")
_OF_ROWS = {*_OF_TALK, "data", "rows", "records"}


class _Holder(NamedTuple):
    """A list of turns, the plain values of the objects around it, and its place among the dialogues."""

    rows: list[Record]
    around: Record
    place: tuple[str, ...]


def _keys(value: Any) -> set[str]:
    first = value[0] if isinstance(value, list) and value else value
    return set(first) if isinstance(first, dict) else set()


def _items(value: Any) -> dict[str, Any] | None:
    """The items of a list by number, or of an object whose keys are ids, as its values' likeness shows."""
    if isinstance(value, list):
        return {str(number): item for number, item in enumerate(value, 1)}
    if not isinstance(value, dict) or len(value) < 2 or any(map(likely_meaning, islice(value, _LOOKED_AT))):
        return None
    first, *others = map(_keys, islice(value.values(), _LOOKED_AT))
    return value if all(2 * len(first & keys) > min(len(first), len(keys)) for keys in others) else None


def _is_text(cell: Any) -> bool:
    return isinstance(cell, str) or (isinstance(cell, list) and set(map(type, cell)) == {str})


def _parallel_lists(value: Record, given: Collection[str]) -> list[Record]:
    """The rows of an object that has a list of texts, and beside it others of the same length.

    pandas writes each list as an object, under the rows' numbers. There, a speaker for each row shows it to be talk.
    """
    if {dict, list}.isdisjoint(map(type, value.values())):
        return []
    columns = {name: list(cells.values()) if isinstance(cells, dict) else cells for name, cells in value.items()}
    lists = {name: cells for name, cells in columns.items() if isinstance(cells, list) and cells}
    texts = [
        cells
        for name, cells in lists.items()
        if (possible_meaning(name) == "text" or name in _OF_TALK or name in given)
        and all(isinstance(cell, str) for cell in cells)
    ]
    is_frame = all(isinstance(cells, dict) and "".join(cells).isdecimal() for cells in value.values())
    if is_frame and "speaker" in map(possible_meaning, lists):
        texts = list(lists.values())
        lists = {name: [text_of(cell) if _is_text(cell) else cell for cell in cells] for name, cells in lists.items()}
    lists = {name: cells for name, cells in lists.items() if texts and len(cells) == len(texts[0])}
    if len(lists) < 2:
        return []
    return [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]


def _as_rows(value: Any, key: str | None, given: Collection[str], *, is_talk: bool = False) -> list[Record]:
    """A value's rows, if it is objects, a list for each column, lists of name and text, or the lines of a talk.

    Where the lists at its path are known to be talk, a list counts even if it is too short to look like it.
    """
    if isinstance(value, dict) and (rows := _parallel_lists(value, given)):
        return rows
    items = value if isinstance(value, list) else list((_items(value) or {}).values())
    if all(isinstance(item, dict) for item in items):
        return items
    if all(isinstance(item, list) and list(map(type, item[:2])) == [str, str] for item in items):
        turns = [{"speaker": item[0], "text": item[1]} for item in items]
        return turns if is_talk or looks_like_speech([item[1] for item in items[:_LOOKED_AT]]) else []
    if not all(isinstance(item, str) for item in items):
        return []
    labels = [item.partition(":")[0] for item in items if _LABELLED.match(item)]
    are_labelled = bool(labels) if is_talk else len(labels) == len(items) and len(set(labels)) > 1
    return [{"text": item} for item in items] if key in _OF_TALK or are_labelled else []


def _survey(value: Any, path: Path, found: dict[Path, list[Record]], given: Collection[str]) -> None:
    """Add to `found` some rows of each list in a value."""
    value = value[:_LOOKED_AT] if isinstance(value, list) else value
    if rows := _as_rows(value, path[-1] if path else None, given):
        found[path] += rows[:_LOOKED_AT]
    items = _items(value)
    for key, item in islice(items.items(), _LOOKED_AT) if items is not None else value.items():
        if isinstance(item, list | dict):
            _survey(item, (*path, key if items is None else None), found, given)


def _dotted(path: Path) -> str:
    return ".".join(key for key in path if key is not None)


def _meanings(rows: list[Record]) -> set[str | None]:
    """What the keys of some rows stand for. Text counts only where it is text, and not a further list of turns."""
    meanings = set()
    cells = {key: [row.get(key) for row in rows] for key in ("dialogue", "dialog", "conversation")}
    said = [
        key
        for key, own in cells.items()
        if set(map(type, own)) == {str} and are_turns(own) and "\n" not in "".join(map(str, own))
    ]
    for row in map(unwrapped, rows):
        for key, value in row.items():
            meant = possible_meaning(key) if isinstance(value, str) else likely_meaning(key)
            if key in said:
                meant = "text"
            elif meant == "text" and isinstance(value, list):
                is_turns = "speaker" in map(likely_meaning, _keys(value)) or len(_parallel_lists(row, ())) > 1
                meant = None if is_turns else meant
            elif isinstance(value, list) and possible_meaning(key) == "speaker" and len(value) == 1:
                meant = "speaker"
            if (meant != "text" or text_of(value)) and not (meant == "speaker" and key == "id"):
                meanings.add(meant)
    return meanings


def _merit(path: Path, rows: list[Record], given: Collection[str]) -> tuple[int, ...]:
    """How much a list looks like the turns."""
    wanted = [name.removeprefix(f"{_dotted(path)}.") for name in given if name]
    values = [[at_path(row, name) for row in rows] for name in wanted]
    named = sum(any(value is not None and not _keys(value) for value in own) for own in values)
    named_plainly = sum(any(isinstance(value, str) for value in own) for own in values)
    meanings = _meanings(rows)
    has_text, has_speaker = bool(meanings & {"text", "word"}), "speaker" in meanings
    leaves = flat_turns(rows[:_LOOKED_AT], (), "", LeftOut())
    keys = [key for key in _keys(leaves) if key not in ("name", "title")]
    has_speech = any(looks_like_speech([row[key] for row in leaves if isinstance(row.get(key), str)]) for key in keys)
    is_named_so = bool(path and path[-1] in _OF_ROWS)
    return named, named_plainly, has_text and has_speaker, has_speech and has_speaker, has_speech, has_text, is_named_so


def _is_person(key: str, value: Any) -> bool:
    return isinstance(value, dict) and (meaning(key) or ("",))[0] == "speaker" and name_of(value) is not None


def _holders(value: Any, path: Path, given: Collection[str], above: _Holder, key: str | None) -> Iterator[_Holder]:
    """Each list of turns at a path. `above` has the values and the place that the way down has gathered."""
    is_items = bool(path) and path[0] is None
    if isinstance(value, dict) and not is_items:
        plain = {name: inner for name, inner in value.items() if not isinstance(inner, list | dict)}
        people = {name: name_of(inner) for name, inner in value.items() if _is_person(name, inner)}
        above = above._replace(around=above.around | plain | people)
    if not path:
        yield above._replace(rows=_as_rows(value, key, given, is_talk=True))
    elif is_items:
        is_keyed = isinstance(value, dict)
        for name, item in (value if is_keyed else _items(value) or {}).items():
            own = str(item.get("id", name)) if isinstance(item, dict) and not is_keyed else name
            place = above.place if key in _PARTS_OF_TALK else (*above.place, own)
            yield from _holders(item, path[1:], given, above._replace(place=place), key=None)
    elif isinstance(value, dict):
        yield from _holders(value.get(path[0]), path[1:], given, above, key=path[0])


def _lists_at(data: Any, path: Path, given: Collection[str]) -> list[_Holder]:
    return [holder for holder in _holders(data, path, given, _Holder([], {}, ()), key=None) if holder.rows]


def _shared(around: Record, own: set[str | None]) -> Record:
    """What a dialogue says of all its turns. Its whole text, and its own start or author, are not theirs."""
    shared = {}
    for key, value in around.items():
        meant = likely_meaning(key)
        if meant in ("start", "end") or (meant == "speaker" and meant in own and meaning(key)):
            shared[f"{key}_of_dialogue"] = value
        elif meant != "text" or not meaning(key):
            shared[key] = value
    return shared


def _joined(
    holders: list[_Holder], own: set[str | None], given: Collection[str], path: Path, left_out: LeftOut
) -> list[Record]:
    """All turns, each with its dialogue's name and values."""
    surely = {meant[0] for holder in holders[:1] for key in holder.around if (meant := meaning(key))}
    # A list inside an object that names the speaker is that speaker's sentences, not a dialogue.
    depth = -1 if "speaker" in surely and "speaker" not in own else None
    names = ["/".join(holder.place[:depth]) for holder in holders]
    if depth is None and len(set(names)) < len(names) and _PARTS_OF_TALK.isdisjoint(path):
        names = [str(number) for number in range(1, len(names) + 1)]
    needs_name = len(set(names)) > 1 and "dialogue" not in surely | own
    name_key = "dialogue_id" if holders and "dialogue" in holders[0].rows[0] else "dialogue"
    records = []
    for holder, name in zip(holders, names, strict=True):
        shared = _shared(holder.around, own)
        if needs_name:
            shared = {key: value for key, value in shared.items() if key != "id"} | {name_key: name}
        turns = flat_turns(holder.rows, given, _dotted(path), left_out)
        records += [shared | turn for turn in turns] if shared else turns
    return records


def _with_attachments(records: list[Record]) -> list[Record]:
    """A `file` that only some messages have is what they attach, and names no dialogue."""
    counts = Counter(chain.from_iterable(records))
    keys = [key for key in ("file", "file_name", "filename") if 0 < counts[key] < len(records)]
    if not keys:
        return records
    return [{f"attached_{key}" if key in keys else key: value for key, value in row.items()} for row in records]


def _text_key(path: Path, rows: list[Record]) -> str:
    """The full path of a list's text, as `--columns` takes it."""
    key = next((key for row in rows for key in row if possible_meaning(key) == "text"), "")
    return f"{_dotted(path)}.{key}"


def _words_in(holders: list[_Holder]) -> LeftOut:
    words = LeftOut()
    rows = (row for holder in holders for row in holder.rows)
    words.add(Loss.LISTS, (text_of(row[key]) for row in rows for key in row if possible_meaning(key) == "text"))
    return words


def json_rows(file: File, given: Collection[str], left_out: LeftOut) -> list[Record]:
    """The rows of the list that is most like turns, or that has the keys or dotted paths in `given`."""
    data = parse_json(file)
    found: dict[Path, list[Record]] = defaultdict(list)
    if isinstance(data, list | dict):
        _survey(data, (), found, given)
    merits = {path: _merit(path, rows, given) if len(found) > 1 else () for path, rows in found.items()}
    best = [path for path in merits if merits[path] == max(merits.values())]
    # Of equals, a list inside another holds that one's words or attachments.
    best = [path for path in best if not any(path[:length] in best for length in range(len(path)))]
    path = max(best, key=lambda path: len(found[path]), default=())
    own = _meanings(found[path])
    is_hidden = bool(path) and path[-1] not in _OF_ROWS and not own & {"speaker", "start"} and not any(given)
    if not best or (is_hidden and not file.named):
        raise NotTranscriptError(f'{file}: JSON with no list of turns, such as [{{"speaker": "A", "text": "hi"}}]')
    holders = _lists_at(data, path, given)
    if path[-1:] == (None,) and "text" in own:  # the items of a pair, such as turns and their labels, need not be alike
        holders = [holder for holder in holders if "text" in _meanings(holder.rows[:_LOOKED_AT])]
    if others := [other for other in best if other != path and "text" in own]:
        lost = _words_in([holder for other in others for holder in _lists_at(data, other, given)])
        names = [_dotted(rival) for rival in (path, *others)]
        if lost.total() > _LARGE_LOSS * _words_in(holders).total() and not any(given):
            keys = [_text_key(rival, found[rival]) for rival in (path, *others)]
            mends = [Mend(f'For "{name}"', {"text": key}) for name, key in zip(names, keys, strict=True)]
            raise DoubtError(f"{file}: {quoted(names)} could each be the turns", mends[:3], "Save each as a file")
        left_out.update(lost)
        file.note("lists", f"read {quoted(names[:1])}, and not {quoted(names[1:])}. A full path in --columns chooses")
    return _with_attachments(_joined(holders, own, given, path=path, left_out=left_out))
