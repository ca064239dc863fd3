"""A small drawn data set, of a class that the starter model has never seen."""

import cv2
import numpy as np

from tests.pictures import metal, save


def ring_set(root, wh, train, val):
    rng = np.random.default_rng(0)
    for number, split in enumerate(["train"] * train + ["val"] * val):
        x, y = rng.integers(30, np.subtract(wh, 30)).tolist()
        image = cv2.circle(metal(number, wh), (x, y), 18, (230, 230, 230), 4)
        save(root / "images" / split / f"{number}.png", image)
        labels = root / "labels" / split / f"{number}.txt"
        labels.parent.mkdir(parents=True, exist_ok=True)
        labels.write_text(f"0 {x / wh[0]} {y / wh[1]} {40 / wh[0]} {40 / wh[1]}\n")
    (root / "data.yaml").write_text("train: images/train\nval: images/val\nnames: [ring]\n")
    return root


class Watcher:
    def __init__(self, interrupt_at=None):
        self.notes, self.done, self._interrupt_at = [], [], interrupt_at

    def note(self, message):
        self.notes.append(message)

    def step(self, done, loss):
        self.done.append(done)
        if len(self.done) == self._interrupt_at:
            raise KeyboardInterrupt
