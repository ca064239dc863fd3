"""What can go wrong with a model. Each message names the file or the cause."""


class ModelError(Exception):
    """A model cannot be loaded or trained as asked."""


class DetectionError(Exception):
    """The detector's output cannot be trusted, so the frame is not inspected."""


class DatasetError(Exception):
    """A data set cannot be read."""
