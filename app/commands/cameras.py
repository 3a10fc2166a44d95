"""`signtrellis cameras`"""

import json

import click

from ...features.errors import SigntrellisError
from ..messages import printable
from .options import json_option


@click.command(short_help="List the cameras that give a picture.")
@json_option
def cameras(as_json: bool) -> None:
    """List the cameras that give a picture, with the number that --source takes."""
    from ...features.io.camera import list_cameras

    found = list_cameras(lambda line, _: click.echo(line, err=True))
    if not found:
        raise SigntrellisError("No camera was found. Plug one in, or play a video with `live --source FILE`.")
    for camera in found:
        line = f"{camera.number}  {printable(camera.name)}  {camera.width}x{camera.height}"
        click.echo(json.dumps(camera._asdict()) if as_json else line)
