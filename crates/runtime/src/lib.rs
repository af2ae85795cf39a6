//! One node as a process: real time, gRPC, settings and logs.
