"""Primary odor perception descriptors: the words that a panel still has to rate."""
