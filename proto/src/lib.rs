//! The gRPC interface, generated from the files under `acnet/`.

pub mod v1 {
    tonic::include_proto!("acnet.v1");
}

/// The encoded `FileDescriptorSet`, for the reflection service.
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));
