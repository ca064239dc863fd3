"""The station loop, profile assembly and grading."""
