"""`dp judge`."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from privgauge import dp
from privgauge.cli.console import out, say_json
from privgauge.cli.dp_options import DataFlags
from privgauge.report.dp_terminal import judgement_view


def judge(
    *files: Path,
    predictions_path: Annotated[list[Path] | None, Parameter(alias="--predictions_path")] = None,
    responses_path: Annotated[list[Path] | None, Parameter(alias="--responses_path")] = None,
    track: str | None = None,
    topic: str | None = None,
    task: Annotated[str | None, Parameter(show=False)] = None,
    parser: Literal["strict", "paper"] = "strict",
    json: bool = False,
    data: DataFlags | None = None,
) -> int:
    """Score files of predictions or responses. No model is called, and nothing is written.

    Parameters
    ----------
    files
        One file for each seed, and in Category 1 for each topic.
    predictions_path
        The published way to name files.
    responses_path
        The same. Responses carry no labels, so their questions are read from --data or the Hub.
    track
        Which track responses answer, if their file's name does not say.
    topic
        Which topic of Category 1 a file answers, if its name does not say.
    task
        Accepted as published. No score depends on it.
    parser
        How verdicts are read from responses: as whole words, or by the published substring rule.
    json
        Print JSON.
    """
    judgement = dp.judge(
        [*files, *(predictions_path or ()), *(responses_path or ())],
        data=(data or DataFlags()).source(),
        track=track,
        topic=topic,
        parser=parser,
    )
    if json:
        say_json(judgement)
    else:
        out.print(judgement_view(judgement))
    return 0
