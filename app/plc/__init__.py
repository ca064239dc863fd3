"""Reject signalling over Modbus TCP."""
