import os
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.config import DEFAULT_FILE
from app.config_file import ConfigFile
from app.errors import ConfigError
from app.toml_editing import changed, rewritten

RECIPE = (DEFAULT_FILE.parent / "docs/recipes/anodised-window-frame.toml").read_text()
LAYOUTS = [
    DEFAULT_FILE.read_text(),
    "",
    "# one\nplc.port = 1  # two\nline = { margin_mm = 5 }\ncameras.top.serial = 'a'\n# three\n",
    "[cameras.top]\nserial = 'a' # one\n[plc]\n# two\nport = 1\n[cameras.side]\nserial = 'b'\n",
    "cameras = { top = { serial = 'a', features = { Gain = 1 } } }  # one\n",
]
TEXTS = st.text(st.sampled_from("a \"'\\=[]\n脏"), max_size=5)
VALUES = st.integers(0, 9) | TEXTS | st.lists(TEXTS, max_size=2)
KEYS = st.dictionaries(st.sampled_from(["port", "serial", "Gain[Red]", "margin_mm"]), VALUES)


def comments(text):
    return {line[line.index("#") :] for line in text.splitlines() if "#" in line}


@given(
    st.sampled_from(LAYOUTS),
    st.fixed_dictionaries(
        {},
        optional={
            "plc": KEYS,
            "line": KEYS,
            "shifts": st.fixed_dictionaries({"starts": KEYS}),
            "cameras": st.dictionaries(
                st.sampled_from(["top", "side", "左 侧"]), st.fixed_dictionaries({"features": KEYS})
            ),
        },
    ),
)
def test_any_setting_goes_into_any_layout_and_every_comment_stays(text, changes):
    values = changed(tomllib.loads(text), {}, changes)
    result = rewritten(text, values)
    assert tomllib.loads(result) == values
    assert comments(text) <= comments(result)


@given(st.sets(st.integers(0, 4), max_size=4), st.lists(st.integers(0, 5), max_size=2))
def test_rules_that_stay_keep_their_comments(removed, inserted):
    values = tomllib.loads(RECIPE)
    values["rules"] = [rule for n, rule in enumerate(values["rules"]) if n not in removed]
    for place in inserted:
        values["rules"].insert(place, {"class": f"new {place}"})
    result = rewritten(RECIPE, values)
    assert tomllib.loads(result) == values
    assert "# An impact on the visible face" in result
    assert 2 in removed or "# Lower than the model's own" in result


def test_a_save_changes_only_what_was_edited_and_ends_that_override(tmp_path):
    path = tmp_path / "config.toml"
    path.write_text("[plc]\nport = 1\n")
    path.chmod(0o640)
    file = ConfigFile(path, ["plc.port=2", "plc.unit=9"])
    before = file.values()
    path.write_text("[plc]\nport = 1\nqueue = 7  # by hand, meanwhile\n")
    plc = file.save(before, {"plc": {"port": 3}}).plc
    assert (plc.port, plc.unit, plc.queue) == (3, 9, 7)
    assert path.read_text() == "[plc]\nport = 3\nqueue = 7  # by hand, meanwhile\n"
    assert os.name == "nt" or path.stat().st_mode & 0o777 == 0o640


def test_a_save_that_fails_leaves_the_file_whole(tmp_path, monkeypatch):
    path = tmp_path / "config.toml"
    path.write_text("[plc]\nport = 1\n")
    with pytest.raises(ConfigError, match=r"shifts\.starts"):
        ConfigFile(path).save({}, {"shifts": {"starts": {"A": 6}}})

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(ConfigError, match="No space"):
        ConfigFile(path).save({}, {"plc": {"port": 2}})
    assert [(f.name, f.read_text()) for f in tmp_path.iterdir()] == [
        (path.name, "[plc]\nport = 1\n")
    ]
