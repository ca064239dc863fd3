import time


def until(condition, patience_s=20):
    """The condition's first true value."""
    give_up_at = time.monotonic() + patience_s
    while not (value := condition()):
        assert time.monotonic() < give_up_at, "it did not happen"
        time.sleep(0.01)
    return value
