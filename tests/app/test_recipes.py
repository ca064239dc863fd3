"""Recipe files, and the limits that they are taught."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from app.config import load_config
from app.errors import ConfigError
from app.inspection.line.source import orders_for
from app.inspection.recipes import sketch
from app.inspection.recipes.book import RecipeBook, read_recipe, write_taught
from app.inspection.recipes.limits import Envelope
from app.inspection.recipes.recipe import Recipe, RecipeFile
from app.inspection.recipes.teaching import learn
from camera.faults import Reason
from camera.frame import Begin, End, Frame, Layout
from camera.images import list_images, read_image
from camera.simulation.belt import Bar, BeltView
from camera.simulation.line import SimulatedLine
from tests.pictures import bar, blurred, save

EXAMPLES = Path(__file__).parents[2] / "docs" / "recipes"
LAYOUT = Layout("camera", {"top": 0.5})
CAMERA = [f"cameras.top.{pair}" for pair in ("serial=1", "mm_per_px=0.1", "travel=left")]
LINE = ["line.ends=metal", "line.position=speed", "line.speed_mm_s=500"]


def taught_from(image, recipe=None, layout=LAYOUT, **frame):
    end = End(1, image.shape[1] * layout.mm_per_px["top"])
    return learn([Begin(1, "a"), Frame(1, "top", image, **frame), end], layout, recipe or Recipe())


def checker(image, spec=None, layout=LAYOUT):
    spec = spec or RecipeFile()
    recipe = Recipe("r", spec, taught_from(image, Recipe("r", spec), layout))
    envelope = Envelope(
        recipe.taught["top"], spec.limits, recipe.rows("top", layout.mm_per_px["top"])
    )

    def check(frame, start_px=0, stop_px=None):
        fault = envelope.check(frame, sketch.blocks(frame.shape[1], slice(start_px, stop_px)))
        return fault and fault.reason

    return check, recipe


@pytest.mark.parametrize("name", ["anodised-window-frame", "powder-coated-rail"])
def test_the_examples_suit_the_starter_model_and_run_on_the_simulated_line(alusight, name):
    chosen = ("--set", f"recipe.folder={EXAMPLES}")
    assert (
        "coating_crack: from score 0.62, rejects"
        in alusight("recipe", "check", name, *chosen).stdout
    )
    alusight("run", "--profiles", 1, "--data-dir", ".", *chosen, "--set", f"recipe.name={name}")
    [record] = alusight.json("log", "--data-dir", ".")
    assert (record["recipe"], record["recipe_version"], record["verdict"]) == (name, 1, "pass")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("format = 2", "format = 2"),
        ("trim_lead = 5", "unknown key trim_lead (did you mean trim_lead_mm?)"),
        ("[[rules]]\nzone = 'a'", "rules[1].class is missing"),
        ("[[rules]]\nclass = 'a'\nmax_per_meter = 1", "(did you mean rules[1].max_per_metre?)"),
        ("[[rules]]\nclass = 'a'\nzone = 'b'", "names the zone b"),
        ("[[rules]]\nclass = 'a'\n[[rules]]\nclass = ['b', 'a']", "a has two rules"),
        ("[[rules]]\nclass = 'a'\nalways_reject = true\nmax_per_metre = 1", "cannot be combined"),
        ("[[rules]]\nclass = 'a'\nignore_below_mm = 5\nreject_above_mm = 2", "less than ignore"),
        ("[[rules]]\nclass = 'a'\nreject_above_mm = nan", "reject_above_mm = nan"),
        ("[[rules]]\nclass = 'a'\nmin_score = 50", "min_score = 50"),
        ("[faces.top]\nband_mm = [90, 10]", "faces.top.band_mm"),
        pytest.param("#" * 2**21, "larger than the limit", id="huge"),
    ],
)
def test_a_mistake_names_the_file_and_the_key(tmp_path, text, cause):
    (tmp_path / "r.toml").write_text(text)
    with pytest.raises(ConfigError, match=f"^[^\n]*r.toml: [^\n]*{re.escape(cause)}[^\n]*$"):
        read_recipe(tmp_path / "r.toml")


def test_a_recipe_is_found_by_its_name_or_its_own_number(tmp_path):
    for name, text in {
        "门框 1.5": "number = 7",
        "b": "number = 8",
        "c": "number = 8",
        "d": "=",
    }.items():
        (tmp_path / f"{name}.toml").write_text(text)
    book = RecipeBook(tmp_path)
    assert book.numbered(7).name == book.named("门框 1.5").name == "门框 1.5"
    for find, wanted, cause in [
        (book.numbered, 8, "b and c have the same number"),
        (book.numbered, 9, "none in .* has it; .*d.toml: not valid TOML"),
        (book.named, "../b", r"no recipe \.\./b in .* \(found: b, c, d"),
    ]:
        with pytest.raises(ConfigError, match=cause):
            find(wanted)


def test_taught_limits_are_kept_beside_the_recipe(tmp_path):
    file = Path(shutil.copy(EXAMPLES / "powder-coated-rail.toml", tmp_path / "r.1.toml"))
    before, taught = read_recipe(file), taught_from(bar())
    written = write_taught(file, taught)
    after = read_recipe(file)
    assert (after.taught, after.text) == (taught, before.text)
    assert written.name == "r.1.taught.json"
    written.write_text(written.read_text().replace('"metal": "', '"metal": "AAAA'))
    with pytest.raises(ConfigError, match="teach again"):
        read_recipe(file)


def test_a_recipe_must_suit_the_cameras():
    rail, frame = (RecipeBook(EXAMPLES).numbered(number) for number in (2, 1))
    config = load_config(None, [*CAMERA, *LINE, "cameras.top.gain_db=2"])
    with pytest.raises(ConfigError, match="names the face side, but the cameras are top"):
        orders_for(config, frame)
    with pytest.raises(ConfigError, match=r"sets exposure_us, so cameras\.top must set it too"):
        orders_for(config, rail)
    config = load_config(
        None, [*CAMERA, *LINE, "cameras.top.gain_db=2", "cameras.top.exposure_us=9"]
    )
    settings = orders_for(config, rail).settings["top"]
    assert (settings.exposure_us, settings.gain_db) == (60, 2)


@pytest.mark.parametrize(
    ("image", "reason"),
    [
        (bar(1), None),
        (bar(1, rows=(86, 166)), None),
        ((bar(1) * 0.85).astype(np.uint8), None),
        (bar(1, rows=(0, 0)), Reason.UNLIKE_TAUGHT),
        (bar(1, rows=(100, 180)), Reason.UNLIKE_TAUGHT),
        (bar(1) // 2, Reason.UNLIKE_TAUGHT),
        (np.hstack([bar(1)[:, :240], bar(1)[:, 240:] // 2]), Reason.UNLIKE_TAUGHT),
        (blurred(bar(1)), Reason.BLURRED),
        (bar(1, wh=(320, 200)), Reason.UNTAUGHT),
    ],
    ids=["same", "wander", "dimmer", "empty", "moved", "dim", "one lamp", "blurred", "size"],
)
def test_what_falls_outside_the_taught_limits(image, reason):
    assert checker(bar())[0](image) == reason


def test_ends_that_are_not_where_the_line_says_fall_outside():
    check, short = checker(bar())[0], bar(1, rows=(0, 0))
    short[:, 50:250] = bar(1)[:, 50:250]
    assert check(short, 50, 250) is None
    assert check(short, 44, 244) is check(short, 56, 256) is Reason.POSITION


def test_metal_that_keeps_within_the_limits_is_inspected_wherever_it_wanders():
    check, recipe = checker(bar(), RecipeFile(faces={"top": {"band_mm": (40, 80)}}))
    rows = recipe.rows("top", 0.5)
    allowed = [
        shift for shift in range(-80, 81) if not check(bar(1, rows=(80 + shift, 160 + shift)))
    ]
    assert set(range(-6, 7)) <= set(allowed)
    assert rows.start <= 80 + allowed[0]
    assert 160 + allowed[-1] <= rows.stop < 200


@pytest.mark.parametrize("seed", range(12))
def test_on_every_simulated_finish_good_metal_is_within_and_belt_or_blur_is_not(seed):
    view, endless = BeltView(SimulatedLine(seed, (640, 480), 2, 0), 0.5), [Bar(1, -1e4, 1e4)]
    check, _ = checker(view.expose(0, endless))
    later = view.expose(777, endless)
    assert (check(later), check(blurred(later))) == (None, Reason.BLURRED)
    assert check(view.expose(777, [])) is Reason.UNLIKE_TAUGHT


def test_on_real_frames_a_blurred_lens_falls_outside(real_data):
    layout = Layout("camera", {"top": 0.1})
    for file in list_images(real_data / "profiles-unboxed"):
        image = read_image(file)
        assert checker(image, layout=layout)[0](blurred(image, 5)) is Reason.BLURRED, file


@pytest.mark.parametrize(
    ("image", "frame", "cause"),
    [
        (bar() // 10, {}, "dark"),
        (bar(), {"offset_px": 50}, "gap at the leading end"),
        (bar(), {"metal": slice(0, 2)}, "too little"),
        (bar(), {"metal": slice(0, 140), "columns": slice(0, 160)}, "an empty belt would pass"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_profile_that_cannot_serve_teaches_nothing(image, frame, cause):
    with pytest.raises(ConfigError, match=cause):
        taught_from(image, **frame)


def test_teaching_from_files_gives_the_next_version(alusight, tmp_path):
    (tmp_path / "recipes").mkdir()
    (tmp_path / "recipes" / "r.toml").write_text("")
    save(tmp_path / "frames" / "empty.png", bar(rows=(0, 0)))
    save(tmp_path / "good.png", bar())
    run = ("run", "--replay", "frames", "--data-dir", ".", "--set", "recipe.name=r")
    alusight(*run)
    alusight("recipe", "teach", "r", "--replay", "good.png", "--data-dir", ".")
    alusight(*run)
    alusight(*run)
    records = alusight.json("log", "--data-dir", ".")
    assert [(r["recipe_version"], r["code"]) for r in records] == [(1, 0), (2, 15), (2, 15)]
