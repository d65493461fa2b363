"""Small invented transcripts in each format, and short ways to read them."""

import ast
import io
import json
import re
import zipfile
from xml.sax.saxutils import escape

import infotalk
from infotalk.errors import InputError


def write(folder, files):
    """Write files, given by name as text or bytes. Returns the folder."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def read(folder, name, content, **options):
    return infotalk.read(write(folder, {name: content}) / name, **options)


def advice(error):
    """The sets of options that a message suggests, as keywords."""
    keyword = r"""(\w+)=(\{.*?\}|\[".*?"\]|'.*?'|".*?")"""
    suggestions = [found[0] for found in re.finditer(rf":(?:,? {keyword})+", str(error))]
    return [{name: ast.literal_eval(value) for name, value in re.findall(keyword, text)} for text in suggestions]


def as_advised(source, **options):
    """A source's result, after following the first suggestion if reading stops with one."""
    try:
        return infotalk.read(source, **options)
    except InputError as error:
        if not advice(error):
            raise
        return infotalk.read(source, **options | advice(error)[0])


def rows(result, *columns, table="utterances"):
    """Some columns of a table as tuples, with None for what is missing."""
    frame = result.tables[table][list(columns or ("speaker", "text"))].astype(object)
    return list(frame.where(frame.notna(), None).itertuples(index=False, name=None))


def notes(result):
    return "\n".join(" | ".join(row) for row in result.notes.itertuples(index=False))


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def chat(*lines, languages="eng, spa"):
    return "\n".join(["@UTF8", "@Begin", f"@Languages:\t{languages}", *lines, "@End", ""]).replace("•", "\x15")


def textgrid(*tiers, short=False):
    """Tiers are a name and intervals of start, end and text."""

    def field(name, value):
        value = '"' + value.replace('"', '""') + '"' if isinstance(value, str) else value
        return str(value) if short else f"    {name} = {value}"

    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", field("xmin", 0), field("xmax", 99)]
    lines += ["<exists>" if short else "tiers? <exists>", field("size", len(tiers))]
    for number, (name, intervals) in enumerate(tiers, 1):
        lines += ["" if short else f"item [{number}]:", field("class", "IntervalTier"), field("name", name)]
        lines += [field("xmin", 0), field("xmax", 99), field("intervals: size", len(intervals))]
        for index, interval in enumerate(intervals, 1):
            lines += ["" if short else f"intervals [{index}]:", *map(field, ("xmin", "xmax", "text"), interval)]
    return "\n".join(lines) + "\n"


def eaf(times, *tiers):
    """Tiers are their XML attributes, and annotations: (id, slot, slot, text) or (id, parent's id, text)."""
    slots = "".join(
        f'<TIME_SLOT TIME_SLOT_ID="t{number}"' + ("/>" if time is None else f' TIME_VALUE="{time}"/>')
        for number, time in enumerate(times)
    )
    body = ""
    for attributes, annotations in tiers:
        body += f"<TIER {attributes}>"
        for name, *links, text in annotations:
            tag = "ALIGNABLE_ANNOTATION" if len(links) == 2 else "REF_ANNOTATION"
            link = f'TIME_SLOT_REF1="t{links[0]}" TIME_SLOT_REF2="t{links[-1]}"'
            link = link if len(links) == 2 else f'ANNOTATION_REF="{links[0]}"'
            body += f'\n<ANNOTATION><{tag} ANNOTATION_ID="{name}" {link}>'
            body += f"<ANNOTATION_VALUE>{escape(text)}</ANNOTATION_VALUE></{tag}></ANNOTATION>"
        body += "</TIER>"
    return f"<ANNOTATION_DOCUMENT><TIME_ORDER>{slots}</TIME_ORDER>{body}</ANNOTATION_DOCUMENT>"


def vtt(*cues):
    blocks = (f"{n}\n00:00:{n:02}.000 --> 00:00:{n:02}.900\n{cue}\n" for n, cue in enumerate(cues, 1))
    return "\n".join(["WEBVTT\n", *blocks])


def paragraph(*runs):
    return "<w:p>" + "".join(f"<w:r><w:t>{escape(run)}</w:t></w:r>" for run in runs) + "</w:p>"


def docx(body):
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    return zipped({"word/document.xml": f'<w:document xmlns:w="{namespace}"><w:body>{body}</w:body></w:document>'})


def xlsx(**sheets):
    import xlsxwriter

    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"in_memory": True}) as book:
        for name, table in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(table):
                sheet.write_row(number, 0, row)
    return data.getvalue()


def nxt(speaker, units, moves):
    """A speaker's two files. Units are (tag, start, end, text); moves are (act, first unit, last unit)."""
    timed = "".join(f'<{t} id="u{n}" start="{a}" end="{b}">{text}</{t}>\n' for n, (t, a, b, text) in enumerate(units))
    listed = "".join(
        f'<move label="{act}"><child href="q1.{speaker}.timed-units.xml#id(u{first})..id(u{last})"/></move>\n'
        for act, first, last in moves
    )
    return {
        f"moves/q1.{speaker}.moves.xml": f"<root>{listed}</root>",
        f"timed-units/q1.{speaker}.timed-units.xml": f"<root>{timed}</root>",
    }


def json_lines(*objects):
    return "".join(json.dumps(one) + "\n" for one in objects)


WHISPER = {
    "language": "fr",
    "segments": [
        {
            "start": 0.5,
            "end": 3.0,
            "speaker": "S0",
            "text": " Est-ce 20 oui",
            "words": [
                {"word": " Est", "start": 0.5, "end": 0.7},
                {"word": "-ce", "start": 0.7, "end": 0.9},
                {"word": " 20"},
                {"word": " oui", "start": 2.5, "end": 3.0},
            ],
        },
        {"start": 3.5, "end": 4.0, "speaker": "S1", "text": " non"},
    ],
}


TALK = [
    ("Ana", "Shall we plant the beans today?"),
    ("Bo", "Yes, if the rain holds off."),
    ("Ana", "I brought the long stakes."),
    ("Bo", "Good, we need twelve of them."),
    ("Ana", "Where does the hose go?"),
    ("Bo", "It goes behind the shed."),
]


def talk_lines(form):
    """`TALK` with a line of the given form for each turn."""
    return "".join(
        form.format(who=who, text=text, start=1 + 3 * at, end=3 + 3 * at, day=at + 1) + "\n"
        for at, (who, text) in enumerate(TALK)
    )
