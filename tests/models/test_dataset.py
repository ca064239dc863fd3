import pytest

from models.errors import DatasetError
from models.training.dataset import read_split
from tests.pictures import metal, save

DESCRIPTION = "train: images/train\nnames: [spot, no]\n"


@pytest.fixture
def data(tmp_path):
    for name in ("脏点.v2.JPG", "clean.png"):
        save(tmp_path / "images" / "train" / name, metal(wh=(200, 100)))
    (tmp_path / "labels" / "train").mkdir(parents=True)
    label(tmp_path, "1 0.5 0.5 0.2 0.4\n")
    (tmp_path / "data.yaml").write_text(DESCRIPTION)
    return tmp_path


def label(data, text):
    (data / "labels" / "train" / "脏点.v2.txt").write_bytes(text.encode())


@pytest.mark.parametrize("text", ["1 0.5 0.5 0.2 0.4", "\ufeff1.0\t.5  5e-1 0.2 0.4 \r\n\r\n"])
def test_labels_come_in_pixels_and_an_unlabelled_image_is_clean(data, text):
    label(data, text)
    split = read_split(data, "train")
    clean, marked = (example.load().labels for example in split.examples)
    assert (split.names, len(clean)) == (["spot", "no"], 0)
    assert (marked.xyxy.tolist(), marked.class_id.tolist()) == ([[80, 30, 120, 70]], [1])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("15 0.5 0.5 0.2 0.4", "class id 15"),
        ("0 100 50 20 40", "fractions"),
        ("0 nan 0.5 0.2 0.4", "fractions"),
        ("0 0.5 0.5 0 0.4", "no area"),
        ("0 0.5 0.5 0.2", "4 values"),
        ("0 0,5 0,5 0,2 0,4", "0,5"),
    ],
)
def test_a_bad_label_names_its_file_and_line(data, line, cause):
    label(data, f"0 0.5 0.5 0.2 0.4\n{line}\n")
    with pytest.raises(DatasetError, match=f"脏点.v2.txt, line 2: .*{cause}"):
        read_split(data, "train")


@pytest.mark.parametrize(
    ("description", "cause"),
    [
        ("names: [a, b]", "no 'train' entry"),
        ("train: elsewhere\nnames: [a, b]", "elsewhere, which is not a folder"),
        ("train: images/train\nnames: {0: a, 2: b}", "without gaps"),
        ("train: [", "not valid YAML"),
    ],
)
def test_a_bad_description_is_named(data, description, cause):
    (data / "data.yaml").write_text(description)
    with pytest.raises(DatasetError, match=f"data.yaml: .*{cause}"):
        read_split(data, "train")


def test_misplaced_labels_are_not_taken_for_a_clean_set(data):
    (data / "labels").rename(data / "annotations")
    with pytest.raises(DatasetError, match="2 images and no labels"):
        read_split(data, "train")
