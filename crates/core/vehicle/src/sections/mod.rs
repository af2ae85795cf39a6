//! The tables of a vehicle file. Their doc comments and ranges are the file's schema.

/// Declares a table. `= least..=most` bounds a figure, or every number in it.
macro_rules! section {
    ($(#[$meta:meta])* $name:ident {
        $($(#[$field_meta:meta])* $field:ident: $kind:ty $(= $least:literal..=$most:literal)?,)*
    }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, PartialEq, serde::Deserialize, schemars::JsonSchema)]
        pub struct $name {$(
            $(#[$field_meta])*
            $(#[schemars(extend("minimum" = $least, "maximum" = $most))])?
            pub $field: $kind,
        )*}
    };
}

mod amp;
mod automatic;
mod body;
mod ecm;

pub use amp::*;
pub use automatic::*;
pub use body::*;
pub use ecm::*;

/// Points `[x, y]` with x rising: linear between them, level beyond.
pub type Curve = Vec<[f64; 2]>;

section! {
    /// Everything that a vehicle file sets.
    Sections {
        wiring: Wiring,
        connector_numbers: Option<ConnectorNumbers>,
        outlets: Outlets,
        door_letters: Option<DoorLetters>,
        /// A dual-pressure switch in the A/C ON wire.
        pressure_switch: Option<PressureBand>,
        network: Network,
        amp: Amp,
        ecm: Ecm,
        ipdm: Ipdm,
        /// The physical parts.
        plant: acnet_physics::Parameters,
    }
}
