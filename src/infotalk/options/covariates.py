"""What the user knows of each dialogue or speaker, and wants held equal."""

from dataclasses import dataclass

from infotalk.options.declare import Options, names, option


@dataclass(frozen=True)
class CovariateOptions(Options):
    """Covariates"""

    covariates: tuple[str, ...] = option(
        (), names("COLS"), "What is known beside the talk and is held equal, such as the site or the age."
    )
