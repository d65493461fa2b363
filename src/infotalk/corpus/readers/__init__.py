"""The table of formats. Each is a module with `read(file, options) -> Transcript`.

Where formats share a suffix, the first whose `recognises(file)` is true reads the file; the last needs none.
"""

from importlib import import_module
from types import ModuleType

from infotalk.corpus.files import File
from infotalk.corpus.transcript import NotTranscriptError
from infotalk.options.read import ReadOptions

# name, module, suffixes
FORMATS = (
    ("CHAT", "chat", ".cha .cex"),
    ("TextGrid", "textgrid", ".textgrid"),
    ("ELAN", "elan", ".eaf"),
    ("EXMARaLDA", "exmaralda", ".exb"),
    ("WebVTT", "captions", ".vtt"),
    ("SRT", "captions", ".srt .txt"),
    ("Transcriber", "transcriber", ".trs .xml"),
    ("FOLKER", "folker", ".flk .fln .xml"),
    ("TEI", "tei", ".tei .xml"),
    ("CoNLL-U", "conllu", ".conllu"),
    ("NXT", "nxt", ".xml"),
    ("ConvoKit", "convokit", ".jsonl .json"),
    ("ChatGPT", "chatgpt", ".json"),
    ("speech recogniser", "recognisers", ".json"),
    ("STM", "stm", ".stm"),
    ("RTTM", "rttm", ".rttm"),
    ("timed words", "timed_words", ".words"),
    ("Map Task text", "maptask", ".txt"),
    ("ParlAI", "parlai", ".txt"),
    ("table", "table", ".csv .tsv .tab .txt .md .xlsx .xls .parquet .json .jsonl .ndjson"),
    ("plain text", "plain", ".txt .text .trn .utt .md .docx"),
)
_SUFFIXES = {suffix for _, _, suffixes in FORMATS for suffix in suffixes.split()}
# Transcripts that are not read, and what to make of them.
_TO_CONVERT = {
    ".doc .rtf .odt .pdf .pages": "if it is a transcript, save it as docx or txt",
    ".ods .numbers": "if it is a transcript, save it as xlsx",
    ".exs .flextext .antx .xra": "export it as ELAN or TextGrid, or import it into ELAN and save it",
    ".ass .ssa .sbv .ttml .dfxp": "save it as SRT or WebVTT",
}


def find_reader(file: File, options: ReadOptions) -> tuple[str, ModuleType]:
    """The name of a file's format, and the module that reads it."""
    for suffixes, mend in _TO_CONVERT.items():
        if file.suffix in suffixes.split():
            raise NotTranscriptError(f"{file}: this kind is not read; {mend}")
    # A file that the user names is meant to be read, so one with an ending of its own is taken for text.
    suffix = ".txt" if file.named and file.suffix not in _SUFFIXES else file.suffix
    formats = [(name, module) for name, module, suffixes in FORMATS if suffix in suffixes.split()]
    if suffix in (".txt", ".md") and (options.line_pattern or options.turn_separator):
        formats = formats[-1:]  # the user has said what its lines are
    for name, module in formats:
        reader = import_module(f"{__name__}.{module}")
        if (name, module) == formats[-1] or reader.recognises(file):
            return name, reader
    raise NotTranscriptError(f"{file}: not a transcript of a kind that is read. If it is text, give it by its name")
