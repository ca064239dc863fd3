import base64
import json
import shutil

import cv2
import numpy as np
import pytest

from models.errors import DatasetError
from models.training.datasets.check import check_dataset
from models.training.datasets.splits import read_split
from tests.pictures import metal, save

WH, BOX = (200, 100), [80, 30, 120, 70]
ROW = "1 0.5 0.5 0.2 0.4\n"


def picture(seed):
    """Unlike that of any other seed."""
    return cv2.resize(np.random.default_rng(seed).integers(0, 256, (10, 20, 3), np.uint8), WH)


def write(file, content):
    file.parent.mkdir(parents=True, exist_ok=True)
    text = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)
    file.write_bytes(text.encode())


def voc(name="脏点", box=BOX, size=WH, file_name="renamed since.jpg"):
    sides = "".join(
        f"<{k}>{v}</{k}>" for k, v in zip(("xmin", "ymin", "xmax", "ymax"), box, strict=True)
    )
    return (
        f"<annotation><filename>{file_name}</filename><size><width>{size[0]}</width>"
        f"<height>{size[1]}</height></size><object><name>{name}</name><bndbox>{sides}</bndbox>"
        "</object></annotation>"
    )


def coco(names, **annotation):
    """The first image has the box."""
    return {
        "images": [{"id": 7 + n, "file_name": name} for n, name in enumerate(names)],
        "categories": [{"id": 0, "name": "_background_"}, {"id": 5, "name": "脏点"}],
        "annotations": [{"image_id": 7, "category_id": 5, "bbox": [80, 30, 40, 40]} | annotation],
    }


def labelme(points=((120, 70), (80, 30)), shape_type="rectangle", **keys):
    return {"shapes": [{"label": "脏点", "points": points, "shape_type": shape_type}], **keys}


LAYOUTS = {  # where the images go, and the other files; {s} is the split
    "yolo": (
        "images/{s}",
        {
            "labels/{s}/a.v2.txt": ROW,
            "data.yaml": "train: images/train\nval: images/val\nnames: [no, 脏点]",
        },
    ),
    "yolo/roboflow": (
        "{s}/images",
        {
            "{s}/labels/a.v2.txt": "1 0.4 0.3 0.6 0.5 0.5 0.7",
            "data.yaml": "train: ../train/images\nval: ../val/images\ntest: ../test/images\n"
            "names: {0: no, 1: 脏点}",
        },
    ),
    "yolo/lists": (
        "images/{s}",
        {
            "labels/{s}/a.v2.txt": "\ufeff1.0\t.5  5e-1 0.2 0.4 \r\n\r\n",
            "{s}.txt": "./images/{s}/a.v2.JPG\r\nimages\\{s}\\b.png\r\n",
            "set.yml": "path: /elsewhere\ntrain: train.txt\nval: val.txt\nnames: [no, 脏点]",
        },
    ),
    "yolo/labelimg": (
        "{s}",
        {"{s}/a.v2.txt": ROW, "{s}/b.txt": "", "{s}/classes.txt": "no\r\n脏点\r\n"},
    ),
    "voc": ("{s}/JPEGImages", {"{s}/Annotations/a.v2.xml": voc(size=(0, 0))}),
    "coco": (
        "{s}2017",
        {"annotations/instances_{s}2017.json": coco(["D:\\old\\a.v2.JPG", "/home/x/b.png"])},
    ),
    "coco/roboflow": ("{s}", {"{s}/_annotations.coco.json": coco(["a.v2.JPG", "b.png"])}),
    "labelme": ("{s}/单瑕疵图片", {"{s}/单瑕疵图片/a.v2.json": labelme(imagePath="x.jpg")}),
    "labelme/circle": (
        "{s}/pictures",
        {"{s}/json/a.v2.json": labelme([(100, 50), (100, 30)], "circle")},
    ),
    "coco+voc": ("{s}", {"{s}/_a.json": coco(["a.v2.JPG", "b.png"]), "{s}/a.v2.xml": voc()}),
}


def lay_out(root, layout):
    folder, files = LAYOUTS[layout]
    for number, split in enumerate(("train", "val")):
        for seed, name in enumerate(("a.v2.JPG", "b.png"), 2 * number):
            save(root / folder.replace("{s}", split) / name, picture(seed))
        for name, content in files.items():
            filled = content.replace("{s}", split) if isinstance(content, str) else content
            write(root / name.replace("{s}", split), filled)
    return root


def problems(path):
    return [
        (p["severity"], p["kind"], p["file"], p["message"]) for p in check_dataset(path)["problems"]
    ]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_is_recognised_and_gives_the_same_labels_and_a_clean_image(tmp_path, layout):
    found = check_dataset(lay_out(tmp_path / "数据", layout))
    assert [
        found[key] for key in ("format", "images", "boxes", "defect_free_images", "splits")
    ] == [*(layout.partition("/")[0], 4, 2, 2, {"train": 2, "val": 2})]
    assert found["box_px"]["short_side"]["median"] == 40
    assert "error" not in [problem["severity"] for problem in found["problems"]]
    for name in ("train", "val"):
        split = read_split(tmp_path, name)
        marked, clean = sorted(split.examples, key=lambda example: example.path.name)
        assert name in str(marked.path.relative_to(tmp_path))
        assert marked.load().labels.xyxy.ravel() == pytest.approx(BOX)
        assert (split.names[int(marked.rows[0, 0])], len(clean.rows)) == ("脏点", 0)


def test_voc_image_sets_give_the_splits(tmp_path):
    for seed, name in enumerate("abc"):
        save(tmp_path / "JPEGImages" / f"{name}.jpg", picture(seed))
        save(tmp_path / "SegmentationClass" / f"{name}.png", picture(seed))
        write(tmp_path / "Annotations" / f"{name}.xml", voc())
    for name, text in {"trainval": "a\nb", "val": "b", "test": "c"}.items():
        write(tmp_path / "ImageSets" / "Main" / f"{name}.txt", text)
    splits = (read_split(tmp_path, split).examples for split in ("train", "val", "test"))
    assert [[example.path.name for example in split] for split in splits] == [
        ["a.jpg"],
        ["b.jpg"],
        ["c.jpg"],
    ]


def test_labelme_may_hold_its_own_image(tmp_path):
    data = base64.b64encode(cv2.imencode(".png", picture(0))[1]).decode()
    write(tmp_path / "a.json", labelme(imageData=data))
    assert np.array_equal(read_split(tmp_path, "all").examples[0].load().image, picture(0))


@pytest.mark.parametrize(
    ("layout", "file", "content", "kind", "cause"),
    [
        *(
            ("yolo", "labels/train/a.v2.txt", ROW + line, kind, f"line 2: {cause}")
            for line, kind, cause in [
                ("15 0.5 0.5 0.2 0.4", "unknown class", "class id 15 is not one of 0 to 1"),
                ("0 100 50 20 40", "bad label", "the box must be given in fractions"),
                ("0 nan 0.5 0.2 0.4", "bad label", "the box must be given in fractions"),
                ("0 0.5 0.5 0 0.4", "bad label", "a box of no has no area"),
                ("0 0.5 0.5 0.2", "bad label", "expected 'class x y width height'"),
                ("0 0,5 0,5 0,2 0,4", "bad label", "could not convert string to float: '0,5'"),
            ]
        ),
        ("yolo", "labels/train/b.xml", voc(), "bad label", "its labels must be in"),
        ("yolo", "images/train/a.v2.JPG", "text", "damaged image", "not a JPEG"),
        ("voc", "train/Annotations/a.v2.xml", voc()[:-20], "bad label", "not valid XML"),
        ("voc", "train/Annotations/a.v2.xml", voc(name=""), "bad label", "no class name"),
        ("voc", "train/Annotations/a.v2.xml", voc().replace("ymax", "y"), "bad label", "ymax"),
        ("voc", "train/Annotations/a.v2.xml", voc(size=(400, 200)), "wrong size", "400 × 200"),
        (
            "voc",
            "train/Annotations/a.v2.xml",
            voc(box=(30, 80, 70, 180)),
            "outside the image",
            "swapped",
        ),
        (
            "voc",
            "train/Annotations/gone.xml",
            voc(file_name="gone.jpg"),
            "missing image",
            "gone.jpg",
        ),
        (
            "coco/roboflow",
            "train/_annotations.coco.json",
            '{"images": [',
            "bad label",
            "not valid JSON",
        ),
        (
            "coco/roboflow",
            "train/_annotations.coco.json",
            {"images": []},
            "bad label",
            "'categories' is missing",
        ),
        (
            "coco/roboflow",
            "train/_annotations.coco.json",
            coco(["a.v2.JPG"], category_id=9),
            "unknown class",
            "a.v2.JPG: category id 9",
        ),
        (
            "coco/roboflow",
            "train/_annotations.coco.json",
            coco(["b.png"], image_id=1),
            "bad label",
            "not listed",
        ),
        (
            "labelme",
            "train/单瑕疵图片/a.v2.json",
            labelme([(5, 5)], "point"),
            "bad label",
            "no area",
        ),
        ("labelme", "train/单瑕疵图片/a.v2.json", "", "bad label", "not valid JSON"),
    ],
    ids=lambda value: (
        value if isinstance(value, str) and len(value) < 30 and value.isascii() else ""
    ),
)
def test_a_bad_file_is_named_stops_training_and_never_becomes_a_clean_image(
    tmp_path, layout, file, content, kind, cause
):
    write(lay_out(tmp_path, layout) / file, content)
    reported = [p for p in problems(tmp_path) if p[:3] == ("error", kind, str(tmp_path / file))]
    assert any(cause in message for *_, message in reported), problems(tmp_path)
    with pytest.raises(DatasetError, match="--skip-bad"):
        read_split(tmp_path, "train")
    rest = read_split(tmp_path, "all", skip_bad=True)
    assert any(note.startswith("Left out") for note in rest.notes)
    assert all(len(example.rows) for example in rest.examples if example.path.name == "a.v2.JPG")


def test_what_can_be_mended_or_is_only_doubtful_is_a_warning(tmp_path):
    lay_out(tmp_path, "voc")
    write(tmp_path / "train/Annotations/a.v2.xml", voc(box=(-4, 30, 120, 70)))
    save(tmp_path / "val/JPEGImages/copy.jpg", cv2.resize(picture(0), (400, 200)))
    found = {
        (severity, kind): (file, message) for severity, kind, file, message in problems(tmp_path)
    }
    assert set(found) == {
        ("warning", kind) for kind in ("outside the image", "duplicate", "unlabelled")
    }
    assert "copy.jpg" in "".join(found["warning", "duplicate"])
    assert read_split(tmp_path, "train").examples[0].load().labels.xyxy[0, 0] == 0


def test_an_image_that_coco_does_not_list_is_not_taken_for_clean(tmp_path):
    save(lay_out(tmp_path, "coco") / "train2017" / "unknown.png", metal())
    assert len(read_split(tmp_path, "train").examples) == 2
    assert "unknown.png, are in no label file" in problems(tmp_path)[0][3]


@pytest.mark.parametrize(
    ("description", "cause"),
    [
        ("train: elsewhere\nnames: [a, b]", "elsewhere, which is not a folder"),
        ("train: images/train\nnames: {0: a, 2: b}", "without gaps"),
        ("train: [", "not valid YAML"),
    ],
)
def test_a_bad_description_is_named(tmp_path, description, cause):
    write(lay_out(tmp_path, "yolo") / "data.yaml", description)
    with pytest.raises(DatasetError, match=f"data.yaml: .*{cause}"):
        read_split(tmp_path, "train")


def test_misplaced_labels_are_not_taken_for_a_clean_set(tmp_path):
    (lay_out(tmp_path, "yolo") / "labels").rename(tmp_path / "annotations")
    with pytest.raises(DatasetError, match="2 images and no labels"):
        read_split(tmp_path, "train")


def test_an_unsplit_set_is_split_alike_anywhere_with_near_duplicates_on_one_side(tmp_path):
    for seed in range(30):
        for copy in range(3):
            shifted = np.roll(cv2.add(picture(seed), (5 * copy,) * 3), copy, axis=1)
            save(tmp_path / "one" / f"{copy}-{seed}.jpg", shifted)
            write(tmp_path / "one" / f"{copy}-{seed}.xml", voc())
    shutil.copytree(tmp_path / "one", tmp_path / "other place")

    def names(folder, split):
        return {example.path.stem for example in read_split(tmp_path / folder, split).examples}

    train, val = names("one", "train"), names("one", "val")
    assert (len(train | val), names("other place", "val")) == (90, val)
    assert 9 <= len(val) <= 36
    assert {name[2:] for name in train}.isdisjoint(name[2:] for name in val)


@pytest.mark.parametrize(
    ("path", "format_name", "images", "boxes", "errors"),
    [
        ("roboflow-yolo-neu", "yolo", 8, 19, set()),
        ("labelme-tianchi-2018", "labelme", 1, 2, set()),
        ("labelme-5.4-polygons", "labelme", 1, 3, {"missing image"}),
        ("voc-neu", "voc", 1, 4, {"missing image"}),
        ("voc-labelimg-tianchi", "voc", 4, 10, {"missing image"}),
        ("voc-converted-tianchi", "voc", 1, 2, {"missing image", "outside the image"}),
        ("coco/al_sheet_valid.json", "coco", 354, 941, {"missing image"}),
        ("coco/tianchi_round2_val301.json", "coco", 301, 434, {"missing image"}),
        ("coco/tianchi_voc2coco_train.json", "coco", 2, 4, {"missing image", "outside the image"}),
        ("yolo-wrong-class-ids", "yolo", 1, 0, {"unknown class"}),
        ("roboflow-yolo-neu/train", "yolo", 3, 7, set()),
        ("corrupt-jpeg", "unknown", 2, 0, {"damaged image", "unlabelled"}),
    ],
)
def test_published_label_files(real_data, path, format_name, images, boxes, errors):
    found = check_dataset(real_data / "wild-annotations" / path)
    assert (found["format"], found["images"], found["boxes"]) == (format_name, images, boxes)
    assert {p["kind"] for p in found["problems"] if p["severity"] == "error"} == errors
