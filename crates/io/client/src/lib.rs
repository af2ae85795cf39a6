//! A running network as seen from outside, over gRPC. Protobuf types stop here.

mod chain;
mod decode;
mod error;
mod network;
mod snapshot;
mod types;

pub use chain::{Explanation, Link, LinkState, explain};
pub use decode::values as decode_values;
pub use error::Error;
pub use network::{Cue, Network, Record, Stage, Watch, Watched};
pub use snapshot::{Presence, Snapshot};
pub use types::{ActiveFault, Catalogue, Dtc, FaultInfo, ParamInfo, State};
