"""What a quality engineer does, without any window: settings, swaps, regrading, data sets."""
