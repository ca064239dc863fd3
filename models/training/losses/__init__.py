"""What each kind of network is trained to minimise."""
