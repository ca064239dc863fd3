"""The `alusight` command. Commands import what they need late, so that each starts quickly."""
