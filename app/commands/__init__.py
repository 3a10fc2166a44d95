"""The `signtrellis` command. Each sub-command lives in the module of its name."""

import atexit
import gc
import io
import os
import sys
from functools import cache, partial
from importlib import import_module
from typing import Any

import click

from ...features.errors import SigntrellisError
from ...features.io.address import without_secrets
from ..messages import COMPILING, printable

SECTIONS = {
    "At the webcam": ("demo", "live", "teach", "show", "practice", "signs", "cameras"),
    "On files": ("train", "classify", "transcribe", "search", "evaluate", "extract"),
}
INTERRUPTED = 130


class Commands(click.Group):
    """Imports a command only when it is needed, and turns what users can fix into one line."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in SECTIONS.values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        # Before numpy loads: our matrices are small, and further threads would only spin between frames.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
        return getattr(import_module(f".{cmd_name}", __name__), cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.list_commands(ctx)))
        for title, names in SECTIONS.items():
            commands = {name: self.get_command(ctx, name) for name in names}
            with formatter.section(title):
                formatter.write_dl(
                    [(name.ljust(width), it.get_short_help_str(66)) for name, it in commands.items() if it]
                )

    def invoke(self, ctx: click.Context) -> Any:
        try:
            result = super().invoke(ctx)
            sys.stdout.flush()
        except SigntrellisError as error:
            raise click.ClickException(printable(str(error))) from error
        except click.UsageError as error:
            if (message := without_secrets(error.format_message())) != error.format_message():
                raise click.UsageError(message, error.ctx) from None
            raise
        except BrokenPipeError:
            raise  # The reader has had enough: click ends quietly.
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(printable(f"{place}{error.strerror or error}.")) from error
        except KeyboardInterrupt:
            click.echo("Stopped.", err=True)
            ctx.exit(INTERRUPTED)
        return result


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="signtrellis")
def main() -> None:
    """Teach a computer your signs, and have them recognised live.

    New here? Run `signtrellis demo`, then `signtrellis teach hello`.
    """
    # Searching every loaded library for garbage, as more are loaded or as the process ends, only wastes time.
    gc.set_threshold(*gc.get_threshold()[:2], 100)
    atexit.register(gc.freeze)
    # Python gives None for a stream that was closed before it started.
    sys.stdout, sys.stderr = (it or open(os.devnull, "w") for it in (sys.stdout, sys.stderr))  # noqa: SIM115
    # Windows gives a pipe or a file a legacy code page, which holds few scripts.
    encoding = "utf-8" if sys.platform == "win32" and not os.environ.get("PYTHONIOENCODING") else None
    for stream in (sys.stdout, sys.stderr):
        # Sign names come in any script, whatever the terminal's encoding can hold.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    _announce_compiling()


def _announce_compiling() -> None:
    from ...hmm.jit import on_compiling
    from .batch import tell

    click.get_current_context().with_resource(on_compiling(cache(partial(tell, COMPILING))))
