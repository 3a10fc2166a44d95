"""Recognition on real video, through the tracker, with default settings.

python benchmarks/videos.py
"""

from pathlib import Path

from corpora import corpora_folder, load_corpus

from signtrellis.app.evaluation.word_errors import total_word_errors
from signtrellis.app.extraction import load_recordings
from signtrellis.app.recognition.classify import classify_recording
from signtrellis.app.recognition.decoder import transcribe_recording
from signtrellis.app.recognition.model import Model
from signtrellis.app.recognition.model_file import load_model
from signtrellis.app.recognition.training import train_model
from signtrellis.app.types import STARTERS, Example
from signtrellis.features.recording import Recording
from signtrellis.hmm.grammar import parse_grammar

COMMON_WORDS = """
the of and to is it for that he as with they this have from or one had by word not what all were we your can
said use an each do how if will up out many then them so some make like him into time has look two more go see
no way my than been call who oil its now find long down day did get come made may part over new take only work
know year live back give most very our just name good man say help much line too mean old any same tell boy
came want show also form set put end does well must big even such turn here why ask went men read need land
home us move try kind hand off play air away page high near add food own last keep tree city eye head few open
seem next hard life got walk run sea grow took four once book hear stop miss idea eat face far real let girl
cut talk soon list song body dog fish door ship top best sure low red fire sun rock fast hold five step true
map farm pull draw cold plan sing king town
""".upper().split()


def tracked(pattern: str) -> dict[Path, Recording]:
    paths = sorted((corpora_folder() / "videos").glob(pattern))
    recordings = dict(zip(paths, load_recordings(paths, progress=False), strict=True))
    for recording in recordings.values():
        if isinstance(recording, Exception):
            raise recording
    return recordings


def trained_on(clips: dict[Path, Recording]) -> Model:
    return train_model([Example(recording, (path.parent.name,)) for path, recording in clips.items()]).model


def in_stream(model: Model, recording: Recording, **options: object) -> list[str]:
    return [detection.sign for detection in transcribe_recording(model, recording, **options)]


def colours() -> Model:
    clips = tracked("croatian-colours/*/*.mp4")
    model = trained_on({path: clip for path, clip in clips.items() if int(path.stem) < 3})
    test = {path: clip for path, clip in clips.items() if int(path.stem) >= 3}
    named = {path: classify_recording(model, clip).sign for path, clip in test.items()}
    right = sum(sign == path.parent.name for path, sign in named.items())
    same = sum(in_stream(model, test[path]) == ([sign] if sign else []) for path, sign in named.items())
    print(f"croatian-colours, three takes: {right} of {len(test)} right; the stream decoder agrees on {same}")
    return model


def words() -> None:
    clips = {path.stem: clip for path, clip in tracked("asl-words/*.mkv").items()}
    model = train_model([it for it in load_corpus("wlasl300").examples if it.signs[0] in clips]).model
    plain = sum(classify_recording(model, clips[it], sensitivity=1).sign == it for it in model.signs)
    mirror = sum(
        classify_recording(model, clips[it].mirrored(), sensitivity=1).sign == it for it in model.signs
    )
    print(f"asl-words, model of {len(model.signs)} signs: right sign first for {plain}; mirrored {mirror}")
    starter = load_model("asl")
    named = {word: classify_recording(starter, clip).sign for word, clip in clips.items()}
    wrong = {word: sign for word, sign in named.items() if sign != word}
    streamed = sum(in_stream(starter, clip) == [word] for word, clip in clips.items())
    print(f"asl-words, `asl`: {len(clips) - len(wrong)} of {len(clips)} named ({streamed} streamed); {wrong}")


def fingerspelling() -> Model:
    model, clips = (
        trained_on(tracked("fingerspelling/letters/*/*.mp4")),
        tracked("fingerspelling/words/*.mp4"),
    )
    errors = total_word_errors([(list(path.stem), in_stream(model, clip)) for path, clip in clips.items()])
    spelled = [path.stem for path in clips]
    listed = spelled + [word for word in COMMON_WORDS if word not in spelled][:180]
    grammar = parse_grammar("\n".join(listed), model.signs)
    found = {path.stem: "".join(in_stream(model, clip, grammar=grammar)) for path, clip in clips.items()}
    wrong = {word: read for word, read in found.items() if read != word}
    print(f"fingerspelling: letter error rate {errors.rate:.1%} {errors}")
    print(f"  list of {len(set(listed))}: {len(found) - len(wrong)} of {len(found)} right; wrong: {wrong}")
    return model


if __name__ == "__main__":
    models = {"colours": colours(), "letters": fingerspelling()} | {
        name: load_model(name) for name in STARTERS
    }
    words()
    (people,) = tracked("no-signing/*.mp4").values()
    print(
        "no-signing, signs reported:", {name: len(in_stream(model, people)) for name, model in models.items()}
    )
