"""FOLKER and OrthoNormal: contributions on a timeline, as unparsed text or word by word."""

import math

from infotalk.corpus.files import File
from infotalk.corpus.losses import LeftOut, Loss
from infotalk.corpus.readers.spoken_xml import Utterance, has_root, root_of, seconds, spoken_text, transcript_of
from infotalk.corpus.transcript import Transcript
from infotalk.options.read import ReadOptions

_UNSPOKEN = {"pause", "non-phonological", "breathe", "alternative", "comment"}
_TOKENS = {"w", "p"}


def recognises(file: File) -> bool:
    return has_root(file, "folker-transcription")


def read(file: File, options: ReadOptions) -> Transcript:
    root, utterances, left_out = root_of(file), [], LeftOut()
    points = {point.get("timepoint-id"): seconds(point.get("absolute-time")) for point in root.iter("timepoint")}
    for contribution in root.iter("contribution"):
        for segment in contribution.iter("segment"):
            segment.tail = " "
        text = spoken_text(contribution, _UNSPOKEN, _TOKENS)
        if speaker := contribution.get("speaker-reference"):
            start, end = (points.get(contribution.get(f"{edge}-reference"), math.nan) for edge in ("start", "end"))
            utterances.append(Utterance(speaker, text, start, end))
        else:  # pauses and sounds between the turns
            left_out.add(Loss.NOBODY, [text])
    return transcript_of(utterances, left_out)
