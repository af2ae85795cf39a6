//! The gRPC interface, generated from the files under `acnet/` and `internal/`.

pub mod values;

pub mod v1 {
    tonic::include_proto!("acnet.v1");
}

/// Between acnet's own programs.
pub mod internal {
    tonic::include_proto!("acnet.internal");

    /// The user agent of calls that do not disturb a live run: its runner's, and those that an ECU passes on.
    pub const INSIDER: &str = "acnet-insider";
}

/// The encoded `FileDescriptorSet`, for the reflection service.
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));
