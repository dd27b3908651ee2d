"""The gRPC service: one process that speaks gRPC, in front of several that search."""
