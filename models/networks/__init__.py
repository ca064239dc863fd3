"""Detection networks. Each takes RGB in 0..1 and decodes its own boxes."""
