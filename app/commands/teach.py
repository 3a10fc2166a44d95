"""`signtrellis teach`"""

from pathlib import Path

import click

from ...features.errors import SigntrellisError
from ...features.io.address import LiveSource
from ...features.io.assumed import Assumed
from ...features.tracker.subject import Crop, Side
from ..messages import quoted
from ..types import Hand
from .batch import tell
from .options import aspect_option, crop_option, fps_option, hand_option, person_option, sensitivity_option
from .webcam import folder_option, source_option, window_option


@click.command(short_help="Teach a sign by showing it three times.")
@click.argument("sign")
@folder_option
@click.option(
    "--from",
    "base_name",
    metavar="MODEL",
    help="Add to a copy of this model or starter. The folder remembers it.",
)
@click.option("--takes", "-n", type=click.IntRange(1, 100), metavar="N", help="How many takes.  [default: 3]")
@click.option(
    "--countdown",
    type=click.IntRange(0, 60),
    metavar="SECONDS",
    help="The wait before the first take.  [default: 3, or 0 for a file]",
)
@source_option
@window_option
@hand_option
@sensitivity_option
@person_option
@crop_option
@fps_option
@aspect_option
def teach(
    sign: str,
    folder_path: Path,
    base_name: str | None,
    takes: int | None,
    countdown: int | None,
    source: LiveSource,
    window: bool,
    hand: Hand,
    sensitivity: float,
    person: Side | None,
    crop: Crop | None,
    fps: float | None,
    aspect: float | None,
) -> None:
    """Teach SIGN by showing it three times. It is recognised straight away.

    After the countdown, make the sign and lower your hands; or hold a still pose for a moment. Each take is
    saved as landmarks, never as video. The sign _background records ten seconds of not signing.

    \b
    Run it again to add signs or takes. To use them:
      signtrellis live --model my-signs
    """
    from ..api import Recogniser
    from ..live.run import run_live
    from ..live.session import Notices, Session
    from ..outputs import TextLines
    from ..teaching.folder import TakeFolder
    from ..teaching.lesson import Lesson
    from ..teaching.lookup import locate_model
    from ..teaching.teacher import Teacher, sign_named

    folder, notices = TakeFolder(folder_path), Notices(tell)
    teacher = Teacher(folder, notices.say)
    recogniser = Recogniser(None, hand=hand, sensitivity=sensitivity, person=person, crop=crop)
    if base_name is not None:
        recogniser.use(base_name)
        teacher.new_base = locate_model(base_name)
    known = [*folder.signs(), *(recogniser.model.signs if recogniser.model else ())]
    from_camera = not isinstance(source, Path)
    lesson = Lesson(sign_named(sign, known), takes, countdown if from_camera else countdown or 0)
    teacher.begin(lesson)
    if window and base_name is None and known:
        teacher.relearn()
    # With nobody watching, a file need not play at its own speed.
    realtime = window or from_camera
    session = Session(recogniser, [TextLines()], notices, teacher, hand)
    ended = run_live(
        source,
        session,
        name=folder_path.resolve().name,
        window=window,
        realtime=realtime,
        assumed=Assumed(fps, aspect),
    )
    if not teacher.saved and not teacher.undone:
        advice = "Check that it shows a hand." if ended else "Raise a hand, make the sign, and lower it."
        place = f"{source}: " if ended else ""
        raise SigntrellisError(f"{place}No take of {quoted(lesson.sign)} was recorded. {advice}")
