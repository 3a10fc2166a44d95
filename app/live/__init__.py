"""The live loop: a camera, a file or a recording in; signs, pictures and takes out."""
