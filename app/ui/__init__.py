"""The window. It only observes and commands the station."""
