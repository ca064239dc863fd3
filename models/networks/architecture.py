"""The names of networks. A base and its changes are joined by +, as in yolov8n+c2f-us+cpmsca."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from models.errors import ModelError

if TYPE_CHECKING:
    from models.networks.network import Network

ALUNET = "alunet"
BOX_LOSSES = ("focaler-wiou", "focaler-ciou", "focaler-giou")
HEADS = ("hybrid-head", "anchor-head", "anchor-free-head")
_GATES = ("sccglu", "sccglu-all")
_CHANGES = {
    "yolov8": ("c2f-us", "c2f-us-deep", "cpmsca", "ode-repgfpn", *BOX_LOSSES),
    "yolo11": BOX_LOSSES,
    "yolov12": ("multiscale-ghost", *_GATES, *HEADS, *BOX_LOSSES),
}
_PAPERS = {
    "yolo-al": "yolov8n+c2f-us+cpmsca+ode-repgfpn+focaler-wiou",
    "mch-yolov12": "yolov12s+multiscale-ghost+sccglu+hybrid-head",
    "mch-yolov12n": "yolov12n+multiscale-ghost+sccglu+hybrid-head",
}
_STOCK = re.compile(r"yolov?(8|11|12)([nsmlx])")
_FAMILIES = {"8": "yolov8", "11": "yolo11", "12": "yolov12"}


@dataclass(frozen=True)
class Architecture:
    family: str
    scale: str = ""
    changes: tuple[str, ...] = ()

    @staticmethod
    def named(name: str) -> "Architecture":
        name = name.strip().lower()
        if name == ALUNET:
            return Architecture(ALUNET)
        base, *changes = _PAPERS.get(name, name).split("+")
        if not (stock := _STOCK.fullmatch(base)):
            raise ModelError(
                f"the architecture {name!r} is unknown; there are {ALUNET}, {', '.join(_PAPERS)}, "
                "and yolov8, yolo11 and yolov12 in the sizes n, s, m, l and x"
            )
        family = _FAMILIES[stock[1]]
        if unknown := [change for change in changes if change not in _CHANGES[family]]:
            raise ModelError(
                f"{base} has no change {unknown[0]!r}; it has {', '.join(_CHANGES[family])}"
            )
        for rivals in ((*BOX_LOSSES, *HEADS), _GATES):
            if len(both := [change for change in rivals if change in changes]) > 1:
                raise ModelError(f"{both[0]} and {both[1]} cannot be combined")
        return Architecture(family, stock[2], tuple(c for c in _CHANGES[family] if c in changes))

    @property
    def name(self) -> str:
        """The same for every way of writing it."""
        spelt_out = "+".join([self.family + self.scale, *self.changes])
        return next((paper for paper, parts in _PAPERS.items() if parts == spelt_out), spelt_out)

    def one_of(self, choices: tuple[str, ...]) -> str | None:
        return next((change for change in self.changes if change in choices), None)

    def build(self, class_count: int) -> "Network":
        """With random weights."""
        if self.family == ALUNET:
            from models.networks.alunet import AluNet

            return AluNet(class_count)
        from models.networks.yolo import Yolo

        return Yolo(self, class_count)
