//! A running network as seen from outside, over gRPC.
