"""The only place that imports Ultralytics: with its network use and installs off, and its changes
to OpenCV's threads and to Pillow undone.
"""

import os

import cv2
import PIL.Image
import platformdirs
import torch

os.environ.update(
    YOLO_OFFLINE="1",
    YOLO_AUTOINSTALL="false",
    YOLO_VERBOSE="false",
    ULTRALYTICS_SAFE_LOAD="1",
    YOLO_CONFIG_DIR=platformdirs.user_cache_dir("alusight", appauthor=False),
)
os.environ.setdefault("OMP_NUM_THREADS", str(torch.get_num_threads()))
_threads, _open_image = cv2.getNumThreads(), PIL.Image.open

from ultralytics.nn.modules import Conv, Detect  # noqa: E402
from ultralytics.nn.modules.block import AAttn  # noqa: E402
from ultralytics.nn.tasks import DetectionModel, torch_safe_load  # noqa: E402
from ultralytics.utils.loss import BboxLoss, v8DetectionLoss  # noqa: E402
from ultralytics.utils.metrics import bbox_iou  # noqa: E402
from ultralytics.utils.torch_utils import initialize_weights  # noqa: E402

cv2.setNumThreads(_threads)
PIL.Image.open = _open_image  # its replacement answers a damaged file with an ImportError

__all__ = [
    "AAttn",
    "BboxLoss",
    "Conv",
    "Detect",
    "DetectionModel",
    "bbox_iou",
    "initialize_weights",
    "torch_safe_load",
    "v8DetectionLoss",
]
