//! DOR-1 and DOR-2: what the mode door's position does to the air.

use acnet_control::interpolate;
use acnet_signals::Mode;
use acnet_vehicle::{DoorLetter, Vehicle};

// Places among the six outlets.
const FRONT_FOOT: usize = 3;
const DEFROSTER: usize = 5;

#[derive(Clone)]
pub(crate) struct Outlets {
    stops_pct: Vec<(Mode, f64)>,
    /// For each outlet: the mode door's position, and the outlet's share.
    curves: [Vec<[f64; 2]>; 6],
    def_foot_pct: f64,
}

impl Outlets {
    pub(crate) fn new(vehicle: &Vehicle) -> Outlets {
        let stops_pct = vehicle.outlets.stops_pct();
        let curve = |outlet: usize| {
            let point =
                |&(mode, position_pct)| Some([position_pct, vehicle.outlets.shares_pct(mode)?[outlet]]);
            stops_pct.iter().filter_map(point).collect()
        };
        Outlets {
            curves: std::array::from_fn(curve),
            def_foot_pct: vehicle.outlets.positions_pct()[Mode::DefFoot as usize],
            stops_pct,
        }
    }

    /// Percent of the air at each outlet: linear between the stops.
    pub(crate) fn shares_pct(&self, mode_door_pct: f64, defroster_door_pct: Option<f64>) -> [f64; 6] {
        let at = |position_pct| self.curves.each_ref().map(|curve| interpolate(curve, position_pct));
        let Some(open_pct) = defroster_door_pct else { return at(mode_door_pct) };

        // DOR-10: a defroster door that is shut turns its air to the floor. Opening it leads on to DEF (assumed).
        let mut shut = at(mode_door_pct.min(self.def_foot_pct));
        shut[FRONT_FOOT] += std::mem::take(&mut shut[DEFROSTER]);
        let open = at(100.0);
        std::array::from_fn(|outlet| shut[outlet] + (open[outlet] - shut[outlet]) * open_pct / 100.0)
    }

    /// The mode whose stop is nearest to the door.
    pub(crate) fn mode(&self, mode_door_pct: f64) -> Mode {
        let distance = |stop: &&(Mode, f64)| (stop.1 - mode_door_pct).abs();
        self.stops_pct.iter().min_by(|a, b| distance(a).total_cmp(&distance(b))).map_or(Mode::Vent, |it| it.0)
    }
}

/// The position of one of the four doors that the mode door's motor moves, where the manual gives them.
pub(crate) fn door_letter(vehicle: &Vehicle, mode: Mode, door: usize) -> Option<&'static str> {
    let table = vehicle.door_letters.as_ref()?;
    let letters = match mode {
        Mode::Vent => table.vent,
        Mode::BiLevel => table.bi_level,
        Mode::Foot => table.foot,
        Mode::DefFoot => table.def_foot,
        Mode::Def => table.def,
        Mode::VentDef | Mode::All => return None,
    };
    Some(match letters[door] {
        DoorLetter::A => "a",
        DoorLetter::B => "b",
        DoorLetter::C => "c",
    })
}
