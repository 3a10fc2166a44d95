"""Options that the commands at the webcam share."""

from pathlib import Path

import click

from ...features.io.address import LiveSource, StreamAddress, is_address
from ..types import DEFAULT_FOLDER


def _camera_or_file(context: click.Context, option: click.Parameter, value: str) -> LiveSource:
    if is_address(value.strip()):
        return StreamAddress(value.strip())
    return int(value) if value.isdecimal() and len(value) <= 4 else Path(value)


source_option = click.option(
    "--source",
    "-s",
    metavar="N|URL|FILE",
    default="0",
    show_default=True,
    callback=_camera_or_file,
    help="A camera's number or its rtsp:// or http:// address, or a video or recording to play in its place.",
)
window_option = click.option(
    "--window/--no-window", default=True, help="Show the picture (the default), or use only the terminal."
)
folder_option = click.option(
    "--folder",
    "-f",
    "folder_path",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    default=DEFAULT_FOLDER,
    show_default=True,
    help="Where the takes are kept, with the model learned from them.",
)
