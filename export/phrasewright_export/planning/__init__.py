"""Planner codes: structure tags, the network that learns codes from them, and adapters that follow codes."""
