//! What each ECU promises. It is written out apart from the DBC, so that a slip in either fails a test.

use acnet_model::NodeId::{self, Acamp, Bcm, Ecm, Ipdm, Meter};
use acnet_vehicle::{RequestPath, Vehicle};

pub(crate) struct Promise {
    /// Its IDs on the vehicle bus, with their periods.
    pub(crate) periods_ms: &'static [(u32, u64)],
    /// The IDs of a scan tool's requests, and of its responses.
    pub(crate) diagnostic_ids: (u32, u32),
    /// The ECUs that set U1000 when it dies.
    pub(crate) missed_by: &'static [NodeId],
    /// `None` if no receiver acts on what it sends.
    pub(crate) news: Option<News>,
}

/// A signal, a change at its source, and the value that a receiver makes of it.
pub(crate) struct News {
    pub(crate) signal: &'static str,
    pub(crate) change: &'static str,
    pub(crate) received: &'static str,
}

pub(crate) fn promised(ecu: NodeId, vehicle: &Vehicle) -> Promise {
    let news = |signal, change, received| Some(News { signal, change, received });
    match ecu {
        Acamp => Promise {
            periods_ms: &[(0x540, 100)],
            diagnostic_ids: (0x744, 0x764),
            missed_by: &[Ecm, Ipdm],
            news: match (&vehicle.amp.ecv, vehicle.wiring.request_path) {
                (Some(_), _) => news("EcvDuty", "panel.ac=false", "ipdm.ecv_duty_pct"),
                (None, RequestPath::AmpCan) => news("AmpAcOn", "panel.ac=false", "ecm.ac_on"),
                (None, _) => None,
            },
        },
        Ecm => Promise {
            periods_ms: &[(0x180, 10), (0x1F9, 10), (0x551, 100), (0x552, 100)],
            diagnostic_ids: (0x7E0, 0x7E8),
            missed_by: &[Acamp, Bcm, Ipdm, Meter],
            news: news("CompressorRequest", "driver.pedal_pct=100", "ipdm.ac_relay"),
        },
        Bcm => Promise {
            periods_ms: &[(0x35D, 100), (0x60D, 100)],
            diagnostic_ids: (0x745, 0x765),
            missed_by: &[Ecm, Ipdm, Meter],
            news: news("DriverDoorOpen", "driver.door_open=true", "pin.DoorLamp"),
        },
        Ipdm => Promise {
            periods_ms: &[(0x625, 100)],
            diagnostic_ids: (0x74D, 0x76D),
            missed_by: &[Ecm],
            news: news("AcRelay", "driver.pedal_pct=100", "ecm.ac_relay"),
        },
        Meter => Promise {
            periods_ms: match vehicle.id() {
                "xtrail-2003-diesel" => &[(0x280, 20), (0x5A0, 100)],
                _ => &[(0x280, 20)],
            },
            diagnostic_ids: (0x743, 0x763),
            missed_by: &[Acamp, Ecm],
            news: news("VehicleSpeed", "driver.speed_kph=50", "ecm.speed_kph"),
        },
        NodeId::Plant => panic!("the plant is no ECU"),
    }
}
