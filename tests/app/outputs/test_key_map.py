import shutil
from pathlib import Path

import pytest
from damage import SEEDED, damaged
from hypothesis import given

from signtrellis.app.outputs.key_map import Binding, read_key_map
from signtrellis.features.errors import SigntrellisError

KEY_MAP = """sign,key,cooldown
žuta,Ctrl + Shift+T,0.5
NA,Page Down,
1,1,
#OK,ctrl++,0
yes,type:Hi there,
null,ARM,
go,Hold: Shift + W,
up,repeat:volume up,
colon,:,
"""


@pytest.fixture
def key_map(tmp_path):
    def write(content):
        (tmp_path / "keys.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "keys.csv"

    return write


@pytest.mark.parametrize(
    "content",
    [
        KEY_MAP,
        KEY_MAP.replace(",", ";").replace(".", ",").replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        KEY_MAP.replace("sign,key,cooldown", "Sign,KEY,Cool-down").replace(",", "\t").encode("utf-16"),
    ],
    ids=["clean", "excel", "notepad"],
)
def test_a_key_map_reads_the_same_however_it_was_saved(key_map, content):
    assert read_key_map(key_map(content)) == {
        "žuta": Binding("press", ("ctrl", "shift", "t"), 0.5),
        "NA": Binding("press", ("page_down",), 1),
        "1": Binding("press", ("1",), 1),
        "#OK": Binding("press", ("ctrl", "+"), 0),
        "yes": Binding("type", tuple("Hi there"), 1),
        "null": Binding("arm", (), 1),
        "go": Binding("hold", ("shift", "w"), 0),
        "up": Binding("repeat", ("media_volume_up",), 0.25),
        "colon": Binding("press", (":",), 1),
    }


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("yes,spcae", "'spcae' is not a key"),
        ("yes,", "the key is missing"),
        ("yes,ctrl+", "the key is missing"),
        (",a", "A sign's name is empty"),
        ("yess,a", "the model has no sign 'yess'. Did you mean 'yes'?"),
        ("HELLO,b", "'hello' already has another key"),
        ("yes,a,-1", "cooldown '-1' is not a time"),
        ("yes,hold:", "the key is missing"),
        ("yes,run:", "the command is missing"),
        ("yes,run:no-such-program now", "'no-such-program' is not a program"),
        ("yes,run:echo it's", "the command has an unclosed quote"),
        ("yes,a,0,5", "has more cells"),
    ],
)
def test_a_bad_key_map_names_the_line(key_map, row, cause):
    with pytest.raises(SigntrellisError) as raised:
        read_key_map(key_map(f"sign,key,cooldown\nhello,a\n{row}\n"), ["hello", "yes"])
    assert f"keys.csv, line 3: {cause}" in str(raised.value)


@SEEDED
@given(content=damaged(KEY_MAP.encode()))
def test_a_damaged_key_map_gives_bindings_or_our_error(key_map, content):
    try:
        assert read_key_map(key_map(content))
    except SigntrellisError as error:
        assert "keys.csv" in str(error)


@pytest.mark.parametrize(
    ("cell", "words"),
    [
        (r'run:"C:\Program Files\lamp.exe" \\nas\new', (r"C:\Program Files\lamp.exe", r"\\nas\new")),
        (r'"run:C:\bin\lamp.exe ""O' + "'" + 'Brien, J"""', (r"C:\bin\lamp.exe", "O'Brien, J")),
        ("RUN: lamp #1 $HOME * > 'a b'", ("lamp", "#1", "$HOME", "*", ">", "a b")),
        ("run:~/lamp ~", (f"{Path.home()}/lamp", "~")),
    ],
)
def test_a_command_is_split_into_words_and_nothing_more(key_map, monkeypatch, cell, words):
    monkeypatch.setattr(shutil, "which", lambda name: name)
    assert read_key_map(key_map(f"sign,key\nyes,{cell}\n"))["yes"].arguments == words
