//! A running network as seen from outside, over gRPC. Protobuf types stop here.

mod chain;
mod decode;
mod error;
mod network;
mod snapshot;
mod types;

pub use chain::{Explanation, Link, LinkState, explain};
pub use error::Error;
pub use network::{Network, Watch};
pub use snapshot::{Presence, Snapshot};
pub use types::{ActiveFault, Catalogue, Dtc, FaultInfo, ParamInfo, State};
