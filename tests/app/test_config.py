import re
from pathlib import Path

import pytest

from app.config import DEFAULT_FILE, CameraConfig, Config, load_config
from app.errors import ConfigError

CAMERA = "[cameras.top]\nserial = 40123456\nmm_per_px = 0.1\ntravel = 'left'\n"


def test_the_shipped_file_gives_the_defaults_and_mentions_every_key():
    assert load_config(DEFAULT_FILE) == Config()
    mentioned = re.findall(r"^(?:# )?(\w+) = ", DEFAULT_FILE.read_text(), re.MULTILINE)
    sections = [*Config().model_dump().values(), CameraConfig.model_fields]
    assert sorted(mentioned) == sorted(key for keys in sections for key in keys)


def test_paths_start_from_the_file_or_from_where_the_command_was_typed(tmp_path):
    file = tmp_path / "line.toml"
    file.write_bytes("\ufeff[replay]\r\npath = '图\u3000像'\r\n".encode())
    config = load_config(file, ["storage.data_dir=a=b", "simulation.seed=7", "detector.device=cpu"])
    assert (config.replay.path, config.storage.data_dir) == (
        tmp_path / "图\u3000像",
        Path.cwd() / "a=b",
    )
    assert (config.simulation.seed, config.detector.device) == (7, "cpu")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            "[detector]\nmin_scor = 0.3",
            "unknown key detector.min_scor (did you mean detector.min_score?)",
        ),
        ("[detecter]\ndevice = 'cpu'", "unknown key detecter.device"),
        ("[detector]\nmin_score = 30", "detector.min_score = 30"),
        ("[detector]\nmin_score = nan", "detector.min_score = nan"),
        ("[detector]\ndevice = 'tpu'", "detector.device = 'tpu'"),
        ("[simulation]\nseed = true", "simulation.seed = True"),
        ('[replay]\npath = "D:\\frames"', "single quotes"),
        ("[detector", "not valid TOML"),
        ("[plc]\nallow = ['the plc']", "plc.allow[1] = 'the plc'"),
        ("[plc]\nmode = 'coils'\npass_coil = 1", "an address of its own"),
        ("[plc]\nmode = 'coils'\nshadow = true", "needs shadow_coil"),
        ("[cameras.top]\nserial = 1\ntravel = 'left'", "cameras.top.mm_per_px is missing"),
        (CAMERA + "exposure = 9", "(did you mean cameras.top.exposure_us?)"),
        (CAMERA, "line.ends must be set"),
        (CAMERA + "[line]\nends = 'metal'\nposition = 'speed'", "line.speed_mm_s must be set"),
        (CAMERA + "[line]\nends = 'plc'\nposition = 'plc'", 'needs plc.mode = "server"'),
        ("".join(CAMERA.replace("top", f"c{n}") for n in range(9)), "at most 8"),
    ],
)
def test_a_mistake_gets_one_line_that_names_the_file_and_the_key(tmp_path, text, cause):
    (tmp_path / "line.toml").write_text(text)
    with pytest.raises(ConfigError, match=f"^[^\n]*line.toml: [^\n]*{re.escape(cause)}[^\n]*$"):
        load_config(tmp_path / "line.toml")


def test_overrides_are_checked_together_and_may_be_lists(tmp_path):
    (tmp_path / "line.toml").write_text(CAMERA)
    overrides = [
        "line.ends=plc",
        "line.position=plc",
        "plc.mode=server",
        "plc.allow=10.0.0.1, 10.1.0.0/16",
    ]
    config = load_config(tmp_path / "line.toml", [*overrides, "cameras.top.features.Gamma=0.5"])
    assert list(map(str, config.plc.allow)) == ["10.0.0.1/32", "10.1.0.0/16"]
    assert (config.cameras["top"].serial, config.cameras["top"].features) == (
        "40123456",
        {"Gamma": "0.5"},
    )


@pytest.mark.parametrize(
    "override", ["seed=1", "simulation.seed", "simulation.seed=x", "no.such=1"]
)
def test_a_bad_override_is_named(override):
    with pytest.raises(ConfigError, match=f"--set {override}: "):
        load_config(None, [override])
