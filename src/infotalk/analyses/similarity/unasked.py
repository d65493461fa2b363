"""When voices are measured without `--audio`."""

from dataclasses import replace
from pathlib import Path

from infotalk.analyses.analyze.spec import AnalyzeOptions
from infotalk.analyses.similarity.spec import AudioOptions
from infotalk.catalogue.declarations import Volunteered
from infotalk.corpus.audio.sound import SUFFIXES
from infotalk.corpus.file_names import on_disk
from infotalk.engine.run import Run


def has_its_recordings(run: Run) -> bool:
    """A corpus that was made from recordings needs no `--audio`, as long as they are where they were."""
    if not run.is_from_sound or run.peek(AnalyzeOptions).no_audio:
        return False
    return any(on_disk(file).is_file() for file in run.utterances["audio_file"].dropna().astype("str").unique())


def recordings_beside(run: Run) -> Volunteered | None:
    """`analyze` takes up the sound files that lie in the transcripts' folders."""
    options = run.peek(AudioOptions)
    if options.audio or run.peek(AnalyzeOptions).no_audio or run.is_from_sound:
        return None
    folders = [Path(source).expanduser() for source in run.sources if isinstance(source, str | Path)]
    with_sound = [folder for folder in folders if any(path.suffix.lower() in SUFFIXES for path in folder.rglob("*"))]
    if not with_sound:
        return None
    return Volunteered(
        replace(options, audio=tuple(map(str, with_sound))), "the recordings beside the transcripts could not be used"
    )
