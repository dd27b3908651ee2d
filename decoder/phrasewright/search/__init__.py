"""The coverage/stack search. It knows the model only through `protocol`."""
