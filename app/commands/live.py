"""`signtrellis live`"""

import math
from dataclasses import replace
from pathlib import Path

import click
from click.core import ParameterSource

from ...features.io.address import LiveSource
from ...features.io.assumed import Assumed
from ...features.tracker.subject import Crop, Side
from ..live.config import ACTION_CONFIG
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
@options.fps_option
@options.aspect_option
@options.json_option
@click.option(
    "--osc", metavar="[HOST:]PORT", help="Send each sign as OSC, to this computer unless HOST is given."
)
@click.option(
    "--osc-stream",
    metavar="[HOST:]PORT",
    help="Send the hands and the leading sign as OSC at every step. Wekinator listens on 6448.",
)
@click.option(
    "--mqtt",
    metavar="[USER@]HOST[:PORT][/TOPIC]",
    help="Publish each sign to this broker, and announce the signs to Home Assistant. "
    "Put the password in SIGNTRELLIS_MQTT_PASSWORD.",
)
@click.option(
    "--keys",
    "key_map",
    type=click.Path(path_type=Path, readable=False),
    metavar="FILE",
    help="Press keys and run programs as this file says. K in the window, or a sign, arms them.",
)
@click.option(
    "--certainty",
    type=click.FloatRange(0, 1),
    metavar="0..1",
    callback=options.refuse_nan,
    default=ACTION_CONFIG.certainty,
    show_default=True,
    help="The probability that a sign needs to press keys, run a program or go to MQTT.",
)
@click.option(
    "--arm-for",
    type=click.FloatRange(min=0),
    metavar="SECONDS",
    callback=options.refuse_nan,
    help="Disarm when no sign has acted for this long; 0 for never.  "
    f"[default: {ACTION_CONFIG.sign_lapse:g} after a sign, {ACTION_CONFIG.key_lapse:g} after K]",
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
    fps: float | None,
    aspect: float | None,
    as_json: bool,
    osc: str | None,
    osc_stream: str | None,
    mqtt: str | None,
    key_map: Path | None,
    certainty: float,
    arm_for: float | None,
    folder_path: Path,
) -> None:
    """Recognise signs at the webcam, and print each one.

    In the window, T teaches a sign, W corrects the last one, L looks it up, R reviews takes and Q quits.
    """
    from ..api import Recogniser
    from ..live.actions import Actions
    from ..live.run import run_live
    from ..live.session import Notices, Session
    from ..outputs import JsonLines, TextLines
    from ..outputs.actors import open_actors
    from ..outputs.key_map import read_key_map
    from ..outputs.osc import OscStream
    from ..teaching.commands import live_command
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

    config = replace(ACTION_CONFIG, certainty=certainty)
    if arm_for is not None:
        config = replace(config, sign_lapse=arm_for or math.inf, key_lapse=arm_for or math.inf)
    signs = recogniser.model.signs if recogniser.model else ()
    bindings = {} if key_map is None else read_key_map(key_map, signs)
    notices = Notices(tell)
    outputs = [JsonLines(str(source)) if as_json else TextLines()]
    session = Session(recogniser, outputs, notices, Teacher(folder, notices.say, model_file), hand)
    with open_actors(signs, bindings, key_map, osc=osc, osc_stream=osc_stream, mqtt=mqtt) as actors:
        if actors or bindings:
            # With a window, the user has yet to click the program that is to get the keys.
            session.actions = Actions(actors, bindings, notices.say, config, armed=not (window and bindings))
            session.stream = next((it for it in actors if isinstance(it, OscStream)), None)
        name = model_file.resolve().parent.name if taught else model_file.stem
        run_live(source, session, name=name, window=window, realtime=not fast, assumed=Assumed(fps, aspect))
