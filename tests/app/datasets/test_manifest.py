import unicodedata

import pytest
from acted_signs import story
from damage import SEEDED, damaged
from hypothesis import given
from hypothesis import strategies as st
from other_formats import write_parquet

from signtrellis.app.datasets import Clip, find_clips, load_clips
from signtrellis.app.datasets.manifest import manifest_bytes
from signtrellis.features.errors import SigntrellisError

CLEAN = "path,sign,signer,start,end\nclips/é.npz,café,Ann,0.5,1.25\nclips/b.npz,NA,007,,\n"


def load_examples(data):
    errors = []
    loaded = load_clips(find_clips(data, on_error=errors.append), on_error=errors.append)
    return [example for _, example in loaded], errors


@pytest.fixture
def read(tmp_path):
    for name in ("é", "b"):
        story("hello").save(tmp_path / "clips" / f"{name}.npz")

    def read(content, reader=find_clips, **options):
        (tmp_path / "list.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return reader(tmp_path / "list.csv", **options)

    return read


SAVED_AS = {
    "clean": CLEAN,
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".5", ",5").replace(".25", ",25"),
    "quoted decimal commas": CLEAN.replace("0.5,1.25", '"0,5","1,250"'),
    "clock times": CLEAN.replace("0.5,1.25", "0:00.5,00:00:01.250"),
    "from R": CLEAN.replace(",,", ",NA,NA"),
    "header case": CLEAN.replace("path,sign,signer", " Path,SIGN ,Signer"),
    "other names": CLEAN.replace("path,sign,signer,start", "File name,label,participant_id,Start (s)"),
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n,,,,\n"),
    "title and hint": "sep=,\nMy clips, 2024\n" + CLEAN,
    "comments": CLEAN + "# to do, later\n",
    "two files joined": CLEAN.replace("1.25\n", "1.25\npath,sign,signer,start,end\n"),
    "backslashes": CLEAN.replace("/", "\\"),
    "folder in another case": CLEAN.replace("clips/b.npz", "Clips\\B.NPZ"),
    "decomposed": unicodedata.normalize("NFD", CLEAN),
    "spaces": CLEAN.replace(",", " , "),
    "short rows": CLEAN.replace(",,\n", "\n"),
    "index column": "".join(f"{n or ''},{line}\n" for n, line in enumerate(CLEAN.splitlines())),
    "notes column": CLEAN.replace("end\n", "end,notes\n").replace("1.25", '1.25,"two\nlines"'),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_manifest_reads_the_same_however_it_was_saved(read, tmp_path, form):
    first, second = read(SAVED_AS[form])
    assert first.path.samefile(tmp_path / "clips/é.npz") and first[1:6] == (
        ("café",),
        "Ann",
        0.5,
        1.25,
        False,
    )
    assert second.path.samefile(tmp_path / "clips/b.npz") and second[1:6] == (
        ("NA",),
        "007",
        None,
        None,
        False,
    )


@pytest.mark.parametrize("time", ["1,200.5", "1.200,5", "1\u00a0200,5", "20:00,5", "1200.5 s"])
def test_long_times_are_read_however_they_are_grouped(read, time):
    assert read(f"path;sign;end\na;b;{time}")[0].end == 1200.5


def test_a_guessed_encoding_is_mentioned(read, caplog):
    read(CLEAN)
    assert "UTF-8" not in caplog.text
    read(CLEAN.encode("cp1252"))
    assert "save it as UTF-8" in caplog.text


def test_a_sign_is_one_name_and_a_transcript_is_several(read):
    clips = read('path,sign,transcript\na,thank you,\nb,,"""thank you"" null 1"\nc,,None\n')
    assert [(clip.signs, clip.is_sentence) for clip in clips] == [
        (("thank you",), False),
        (("thank you", "null", "1"), True),
        (("None",), True),
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no header"),
        ("a.mp4,hello\n", "Start it with the line: path,sign"),
        ("path,signer\na,b\n", "'sign' or 'transcript'"),
        ("path,sign\n", "no rows"),
        ("path,sign,Sign\na,b,c\n", "two 'sign' columns"),
        ('path,sign\na,"b\nc,d\n', "line 2: has a quote"),
        (b"PK\x03\x04\x14\x00\x00\x00\x08\x00" + bytes(40), "not a text file"),
    ],
)
def test_a_manifest_that_cannot_be_read_says_why(read, content, cause):
    with pytest.raises(SigntrellisError, match=r"list\.csv") as raised:
        read(content, on_error=print)
    assert cause in str(raised.value)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (",a,,,", "line 4: has no path"),
        ("clips/b.npz,,,,", "line 4: has no sign"),
        ("clips/b.npz,a,,soon,", "line 4: start 'soon' is not a time"),
        ("clips/b.npz,a,,nan,inf", "line 4: start 'nan' is not a time"),
        ("clips/b.npz,a,,2,1", "line 4: ends at 1 s"),
        ("clips/b.npz,a,,0,5,1,5", "line 4: has more cells"),
        ('clips/b.npz,a,,0,"1,200"', "line 4: end '1,200' could be a fraction or thousands"),
        ("clips/b.npz,a,,500,1500", "Give the times in seconds"),
        ("clips/gone.npz,a,,,", "gone.npz: no such file"),
    ],
)
def test_a_bad_row_is_named_and_the_others_are_used(read, row, cause):
    examples, errors = read(CLEAN + row, load_examples)
    assert [example.signs for example in examples] == [("café",), ("NA",)]
    assert len(errors) == 1 and cause in str(errors[0])


def test_start_and_end_cut_the_recording(read, caplog):
    (cut, whole, long), _ = read(CLEAN + "clips/b.npz,a,,0,1500", load_examples)
    assert cut.recording.time[[0, -1]] * 15 == pytest.approx([8, 18])
    assert len(whole.recording) == len(long.recording) == len(story("hello"))
    assert "Are the times in seconds?" in caplog.text


def test_kaggles_folder_is_read_through_its_train_csv(tmp_path):
    write_parquet(tmp_path / "train_landmark_files/26734/1000035562.parquet", story("hello"))
    (tmp_path / "train.csv").write_text(
        "path,participant_id,sequence_id,sign\ntrain_landmark_files/26734/1000035562.parquet,26734,1000035562,blow\n"
    )
    for data in (tmp_path, tmp_path / "train.csv"):
        (example,), errors = load_examples(data)
        assert (example.signs, example.signer, errors) == (("blow",), "26734", [])
        assert example.recording.shows_hand


def test_a_written_manifest_reads_back_the_same(tmp_path):
    clips = [
        Clip(tmp_path / "=a.npz", ("-ing",), "@ann", 0.5, 2.0),
        Clip(tmp_path / "ž/b.npz", ("thank you", "'=x"), is_sentence=True),
    ]
    (tmp_path / "list.csv").write_bytes(manifest_bytes(tmp_path, clips))
    assert find_clips(tmp_path / "list.csv") == clips


PIECES = st.sampled_from(
    [*(bytes([byte]) for byte in b',;\t"\n\r\\/.:-#~\0\xff'), b"..", b"9" * 400, b"1e99"]
)


@SEEDED
@given(content=damaged(CLEAN.encode(), PIECES | st.binary(max_size=3)))
def test_a_damaged_manifest_gives_examples_or_our_error(read, content):
    try:
        examples, errors = read(content, load_examples)
    except SigntrellisError as error:
        assert "list.csv" in str(error)
    else:
        assert examples or errors
        assert all(example.signs and all(example.signs) and len(example.recording) for example in examples)
