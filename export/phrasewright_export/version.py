"""Part of a cached bundle's key. Raise it whenever the same checkpoint would give a different bundle."""

EXPORTER_VERSION = 2
