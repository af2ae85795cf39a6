//! The values that acnet's own tools read. Each name is looked up once, here.

use std::sync::LazyLock;

use acnet_model::ValueId;

macro_rules! known {
    ($($field:ident = $name:literal,)*) => {
        #[derive(Debug)]
        pub struct Known { $(pub $field: ValueId,)* }

        /// Its first use looks up every name, so any test finds a mistyped one.
        pub static KNOWN: LazyLock<Known> =
            LazyLock::new(|| Known { $($field: crate::named($name).expect($name),)* });
    };
}

known! {
    key = "driver.ignition",
    ambient_c = "env.ambient_c",
    humidity_pct = "env.humidity_pct",
    amp_blower_on = "acamp.blower_on",
    amp_ac_on = "acamp.ac_on",
    off_reason = "acamp.off_reason",
    cut_reason = "ecm.cut_reason",
    ecm_request = "ecm.compressor_request",
    ecm_pressure_mpa = "ecm.pressure_mpa",
    ecm_engine_rpm = "ecm.engine_rpm",
    oil_circulation = "ecm.oil_circulation",
    ipdm_request = "ipdm.compressor_request",
    ac_relay = "ipdm.ac_relay",
    clutch = "plant.clutch",
    clutch_powered = "plant.clutch_powered",
    clutch_jumper = "workshop.clutch_jumper",
    unplugged = "workshop.unplugged",
    reading = "workshop.reading",
    job = "workshop.job",
    jobs_waiting = "workshop.jobs_waiting",
    vented_g = "plant.vented_g",
}
