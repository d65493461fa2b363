"""Every analysis's declarations, by name."""

from collections.abc import Iterable
from importlib import import_module

from infotalk.catalogue.declarations import Analysis, Step

_PACKAGE = import_module("infotalk.analyses")
ANALYSES: list[Analysis] = [import_module(f".{name}.spec", _PACKAGE.__name__).ANALYSIS for name in _PACKAGE.FOLDERS]

STEPS = {step.name: step for analysis in ANALYSES for step in analysis.steps}
COMMANDS = {command.name: command for analysis in ANALYSES for command in analysis.commands}
MEASURES = {measure.name: measure for analysis in ANALYSES for measure in analysis.measures}
CLAIM_KINDS = {kind.name: kind for step in STEPS.values() for kind in step.claims}

CORPUS = "corpus"  # the step that every result begins with


def of_kind(*kinds: str) -> list[str]:
    """The steps of some kinds, in the order in which they are taken."""
    names = [name for name, step in STEPS.items() if step.kind in kinds]
    return sorted(names, key=lambda name: STEPS[name].kind == "conclusion")


def with_needs(names: Iterable[str]) -> list[Step]:
    """These steps, and all that they may call for."""
    reached = list(names)
    for name in reached:
        needs = of_kind("measure") if STEPS[name].kind == "conclusion" else STEPS[name].needs
        reached += [need for need in needs if need not in reached]
    return [STEPS[name] for name in reached]
