"""From a labelled data set to a model file, and its evaluation."""
