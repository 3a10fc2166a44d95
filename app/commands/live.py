"""`signtrellis live`"""

from contextlib import ExitStack, closing
from pathlib import Path

import click
from click.core import ParameterSource

from ...features.io.address import LiveSource
from ...features.tracker.subject import Crop, Side
from ..types import TAUGHT_MODEL, Hand
from . import options
from .batch import tell
from .webcam import folder_option, source_option, window_option


@click.command(short_help="Recognise signs at the webcam.")
@options.model_option
@source_option
@window_option
@click.option("--fast", is_flag=True, help="Play a file as fast as it can be read, and drop no frame.")
@options.grammar_option
@options.hand_option
@options.sensitivity_option
@options.person_option
@options.crop_option
@options.json_option
@click.option(
    "--osc", metavar="[HOST:]PORT", help="Send each sign as OSC, to this computer unless HOST is given."
)
@click.option(
    "--keys",
    "key_map",
    type=click.Path(path_type=Path, readable=False),
    metavar="FILE",
    help="Press keys as this file maps them from signs. K in the window, or a sign, arms them.",
)
@folder_option
@click.pass_context
def live(
    context: click.Context,
    model_name: str,
    source: LiveSource,
    window: bool,
    fast: bool,
    grammar_spec: str | None,
    hand: Hand,
    sensitivity: float,
    person: Side | None,
    crop: Crop | None,
    as_json: bool,
    osc: str | None,
    key_map: Path | None,
    folder_path: Path,
) -> None:
    """Recognise signs at the webcam, and print each one.

    In the window, T teaches a sign, W corrects the last one, U undoes a take and Q quits.
    """
    from ..api import Recogniser
    from ..live.run import live_command, run_live
    from ..live.session import Notices, Session
    from ..outputs import JsonLines, KeyPresses, Osc, Sink, TextLines
    from ..teaching.folder import TakeFolder
    from ..teaching.lookup import locate_model
    from ..teaching.teacher import Teacher

    def by_default(option: str) -> bool:
        return context.get_parameter_source(option) is ParameterSource.DEFAULT

    recogniser = Recogniser(
        model_name, grammar=grammar_spec, hand=hand, sensitivity=sensitivity, person=person, crop=crop
    )
    model_file = locate_model(model_name)
    taught = model_file.name == TAUGHT_MODEL
    folder = TakeFolder(model_file.parent if taught and by_default("folder_path") else folder_path)
    if by_default("model_name") and folder.model_file.exists():
        tell(f"This is the {model_name} starter. For the signs you taught: {live_command(folder)}")

    with ExitStack() as stack:
        outputs: list[Sink] = [JsonLines(str(source)) if as_json else TextLines()]
        if osc is not None:
            outputs.append(stack.enter_context(closing(Osc(osc))))
        if key_map is not None:
            signs = recogniser.model.signs if recogniser.model else ()
            outputs.append(KeyPresses(key_map, signs, armed=False if window else None))
        notices = Notices(tell)
        session = Session(recogniser, outputs, notices, Teacher(folder, notices.say, model_file), hand)
        name = model_file.resolve().parent.name if taught else model_file.stem
        run_live(source, session, name=name, window=window, realtime=not fast)
