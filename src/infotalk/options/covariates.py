"""What the user knows of each dialogue or speaker, and wants held equal."""

from dataclasses import dataclass

from infotalk.options.declare import Options, names, option


@dataclass(frozen=True)
class CovariateOptions(Options):
    """Covariates"""

    covariates: tuple[str, ...] = option(
        (), names("COLS"), "The columns to adjust for, such as the site or the speaker's age."
    )
