"""The messages and stubs generated from translation.proto."""
