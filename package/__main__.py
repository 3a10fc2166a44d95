"""`python -m signtrellis`, for when the `signtrellis` script is not on the path."""

from .app.commands import main

if __name__ == "__main__":
    main(prog_name="signtrellis")
