//! What the amp has decided, and how it sends that.

use acnet_control::Millis;
use acnet_ecu::Cycle;
use acnet_signals::{Intake, Mode, can, pins};
use acnet_vehicle::Equipment;

use crate::Acamp;

/// A flashing lamp is lit for this long, and then dark for as long (assumed).
const FLASH: Millis = Millis(500);

#[derive(Clone)]
pub(crate) struct Commands {
    pub(crate) ac_on: bool,
    pub(crate) blower_on: bool,
    pub(crate) blower_duty_pct: f64,
    pub(crate) mode: Mode,
    pub(crate) intake: Intake,
    /// The driver's, the passenger's and the rear door.
    pub(crate) air_mix_pct: [f64; 3],
    pub(crate) defroster_pct: f64,
    pub(crate) ecv_duty_pct: f64,
    pub(crate) fan_strength_pct: f64,
}

impl Default for Commands {
    fn default() -> Commands {
        Commands {
            ac_on: false,
            blower_on: false,
            blower_duty_pct: 0.0,
            mode: Mode::Vent,
            intake: Intake::Fresh,
            air_mix_pct: [50.0; 3],
            defroster_pct: 0.0,
            ecv_duty_pct: 0.0,
            fan_strength_pct: 0.0,
        }
    }
}

pub(crate) fn write(amp: &Acamp, cycle: &mut Cycle) {
    let commands = &amp.commands;
    // REQ-1 and REQ-5: the requests go by CAN, or by two wires that it grounds.
    let by_can = !amp.vehicle.has(Equipment::RequestWires);
    cycle.put(can::AmpClimate {
        ecv_duty: commands.ecv_duty_pct,
        cooling_fan_strength: commands.fan_strength_pct,
        amp_blower_on: by_can && commands.blower_on,
        amp_ac_on: by_can && commands.ac_on,
    });
    cycle.put(pins::AmpOutputs {
        blower_drive: commands.blower_duty_pct,
        ac_wire_ground: !by_can && commands.ac_on,
        blower_wire_ground: !by_can && commands.blower_on,
    });
    cycle.put(pins::AmpMemoryWrite {
        write_epoch: amp.car_epoch,
        memory_write: amp.memory.pack(),
        action_done: amp.action_done,
    });
    let mut display = display(amp, cycle.now);
    amp.self_test.show(amp, cycle.now, &mut display);
    cycle.put(display);
}

/// REQ-3: where D/F asks for the compressor by itself, the A/C switch does not light its LED in that mode.
pub(crate) fn ac_led(amp: &Acamp) -> bool {
    let wishes = &amp.wishes;
    let is_masked = amp.vehicle.amp.defrost_request.is_some() && wishes.mode == Some(Mode::DefFoot);
    amp.inputs.ignition.is_on() && wishes.on && (wishes.max_ac || (wishes.ac && !is_masked))
}

/// DOR-8: it flashes while the doors find their zero.
fn def_lamp(amp: &Acamp, now: Millis) -> bool {
    let is_lit = if amp.doors.is_finding_zero() {
        (now.0 / FLASH.0).is_multiple_of(2)
    } else {
        amp.wishes.mode == Some(Mode::Def)
    };
    is_lit && amp.inputs.ignition.is_on()
}

fn display(amp: &Acamp, now: Millis) -> pins::PanelDisplay {
    let (wishes, kept) = (&amp.wishes, &amp.memory.selections);
    // While the system is off, the panel shows the intake that will return.
    let resting_intake =
        if wishes.on { None } else { wishes.fixed_intake(&amp.vehicle.amp.doors).or(wishes.intake) };
    pins::PanelDisplay {
        show_auto: wishes.is_auto(),
        show_ac: wishes.ac,
        ac_led: ac_led(amp),
        def_lamp: def_lamp(amp, now),
        show_max_ac: wishes.max_ac,
        show_max_def: wishes.max_def,
        show_dual: wishes.dual,
        show_intake: resting_intake.unwrap_or(amp.commands.intake),
        show_fan: if wishes.on { amp.blower.speed(&amp.vehicle.amp.blower) } else { 0 },
        show_mode: amp.air_path.chosen_mode(),
        show_temp: kept.driver.celsius(),
        show_passenger_temp: kept.passenger.celsius(),
        show_rear_temp: kept.dials()[2].celsius(),
        display_lit: amp.inputs.ignition.is_on(),
        ..Default::default()
    }
}
