//! The gRPC interface.
