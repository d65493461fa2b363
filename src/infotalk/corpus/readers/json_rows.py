"""The list of turns in a JSON file, at any depth, as the rows of a table."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from infotalk.corpus.files import File
from infotalk.corpus.readers.column_contents import looks_like_speech
from infotalk.corpus.readers.columns import likely_meaning, meaning, quoted
from infotalk.corpus.readers.json_turns import Record, flat_turns, text_of, unwrapped
from infotalk.corpus.readers.structured import at_path, parse_json
from infotalk.corpus.transcript import NotTranscriptError

Path = tuple[str | None, ...]  # keys; None stands for each item of a list, or of an object keyed by ids
_LOOKED_AT = 30  # items of each list, while the turns are looked for
_OF_TALK = {"utterances", "turns", "messages", "words", "transcript", "dialogue", "dialog", "conversation", "segments"}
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


def _as_rows(value: Any, key: str | None) -> list[Record]:
    """A value's rows, if it is objects, a list for each column, lists of name and text, or the lines of a talk."""
    if isinstance(value, dict):
        columns = {name: list(one.values()) if isinstance(one, dict) else one for name, one in value.items()}
        said = next((one for name, one in columns.items() if likely_meaning(name) == "text"), None)
        if isinstance(said, list) and said[1:] and all(isinstance(one, str) for one in said):
            columns = {name: one for name, one in columns.items() if isinstance(one, list) and len(one) == len(said)}
            if len(columns) > 1:
                return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    items = value if isinstance(value, list) else list((_items(value) or {}).values())
    if all(isinstance(item, dict) for item in items):
        return items
    if all(isinstance(item, list) and list(map(type, item[:2])) == [str, str] for item in items):
        turns = [{"speaker": item[0], "text": item[1]} for item in items]
        return turns if looks_like_speech([item[1] for item in items[:_LOOKED_AT]]) else []
    return [{"text": item} for item in items] if key in _OF_TALK and all(isinstance(one, str) for one in items) else []


def _survey(value: Any, path: Path, found: dict[Path, list[Record]]) -> None:
    """Add to `found` some rows of each list in a value."""
    value = value[:_LOOKED_AT] if isinstance(value, list) else value
    if rows := _as_rows(value, path[-1] if path else None):
        found[path] += rows[:_LOOKED_AT]
    items = _items(value)
    for key, item in islice(items.items(), _LOOKED_AT) if items is not None else value.items():
        if isinstance(item, list | dict):
            _survey(item, (*path, key if items is None else None), found)


def _dotted(path: Path) -> str:
    return ".".join(key for key in path if key is not None)


def _meanings(rows: list[Record]) -> set[str | None]:
    """What the keys of some rows stand for. Text counts only where it is text, and not a further list of turns."""
    found = set()
    for key, value in (pair for row in rows for pair in unwrapped(row).items()):
        meant = likely_meaning(key)
        is_list_of_turns = isinstance(value, list) and "speaker" in map(likely_meaning, _keys(value))
        if (meant != "text" or (text_of(value) and not is_list_of_turns)) and not (meant == "speaker" and key == "id"):
            found.add(meant)
    return found


def _merit(path: Path, rows: list[Record], given: Collection[str]) -> tuple[int, ...]:
    """How much a list looks like the turns."""
    wanted = [name.removeprefix(f"{_dotted(path)}.") for name in given if name]
    named = sum(
        any(at_path(row, name) is not None and not _keys(at_path(row, name)) for row in rows) for name in wanted
    )
    meanings = _meanings(rows)
    has_text, has_speaker = bool(meanings & {"text", "word"}), "speaker" in meanings
    leaves = flat_turns(rows[:_LOOKED_AT], (), "")
    has_speech = any(looks_like_speech([row.get(key) for row in leaves]) for key in _keys(leaves))
    is_named_so = bool(path and path[-1] in _OF_ROWS)
    return named, has_text and has_speaker, has_speech * (1 + 2 * has_speaker + has_text), has_text, is_named_so


def _holders(value: Any, path: Path, around: Record, place: tuple[str, ...], key: str | None) -> Iterator[_Holder]:
    if not path:
        yield _Holder(_as_rows(value, key), around, place)
    elif path[0] is None:
        is_keyed = isinstance(value, dict)
        for name, item in (value if is_keyed else _items(value) or {}).items():
            own = str(item.get("id", name)) if isinstance(item, dict) and not is_keyed else name
            yield from _holders(item, path[1:], around, (*place, own), None)
    elif isinstance(value, dict):
        plain = {name: one for name, one in value.items() if not isinstance(one, list | dict)}
        yield from _holders(value.get(path[0]), path[1:], around | plain, place, path[0])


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


def _joined(holders: list[_Holder], own: set[str | None], given: Collection[str], path: Path) -> list[Record]:
    """All turns, each with its dialogue's name and values."""
    surely = {one[0] for holder in holders[:1] for key in holder.around if (one := meaning(key))}
    # A list inside an object that names the speaker is that speaker's sentences, not a dialogue.
    depth = -1 if "speaker" in surely and "speaker" not in own else None
    names = ["/".join(holder.place[:depth]) for holder in holders]
    if depth is None and len(set(names)) < len(names):
        names = [str(number) for number in range(1, len(names) + 1)]
    needs_name = len(set(names)) > 1 and "dialogue" not in surely | own
    records = []
    for holder, name in zip(holders, names, strict=True):
        shared = _shared(holder.around, own)
        if needs_name:
            shared = {key: value for key, value in shared.items() if key != "id"} | {"dialogue": name}
        turns = flat_turns(holder.rows, given, _dotted(path))
        records += [shared | turn for turn in turns] if shared else turns
    return records


def _with_attachments(records: list[Record]) -> list[Record]:
    """A `file` that only some messages have is what they attach, and names no dialogue."""
    counts = Counter(chain.from_iterable(records))
    keys = [key for key in ("file", "file_name", "filename") if 0 < counts[key] < len(records)]
    if not keys:
        return records
    return [{f"attached_{key}" if key in keys else key: value for key, value in row.items()} for row in records]


def json_rows(file: File, given: Collection[str]) -> list[Record]:
    """The rows of the list that is most like turns, or that has the keys or dotted paths in `given`."""
    data = parse_json(file)
    found: dict[Path, list[Record]] = defaultdict(list)
    if isinstance(data, list | dict):
        _survey(data, (), found)
    merits = {path: _merit(path, rows, given) if len(found) > 1 else () for path, rows in found.items()}
    best = [path for path in merits if merits[path] == max(merits.values())]
    # Of equals, a list inside another holds that one's words or attachments.
    best = [path for path in best if not any(path[:length] in best for length in range(len(path)))]
    path = max(best, key=lambda path: len(found[path]), default=())
    own = _meanings(found[path])
    is_hidden = bool(path) and path[-1] not in _OF_ROWS and not own & {"speaker", "start"} and not any(given)
    if not best or (is_hidden and not file.named):
        raise NotTranscriptError(f'{file}: JSON with no list of turns, such as [{{"speaker": "A", "text": "hi"}}]')
    if others := [_dotted(other) for other in best if other != path and "text" in own]:
        why = f"read {quoted([_dotted(path)])}, and not {quoted(others)}. A full path in --columns chooses another"
        file.note("lists", why)
    holders = [holder for holder in _holders(data, path, {}, (), None) if holder.rows]
    return _with_attachments(_joined(holders, own, given, path))
