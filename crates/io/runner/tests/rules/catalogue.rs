//! Every rule: its id, the vehicles that it holds for, and what it says. Its figures are in `vehicles/`.

pub(crate) struct Rule {
    pub(crate) id: &'static str,
    pub(crate) vehicles: &'static [&'static str],
    pub(crate) statement: &'static str,
}

pub(crate) const REF: &str = "reference";
pub(crate) const ROGUE: &str = "rogue-2015";
pub(crate) const T32: &str = "xtrail-t32";
pub(crate) const ALTIMA: &str = "altima-2014";
pub(crate) const T30: &str = "xtrail-2003";
pub(crate) const DIESEL: &str = "xtrail-2003-diesel";
pub(crate) const QX56: &str = "qx56-2010";

const ALL: &[&str] = &[REF, ROGUE, T32, ALTIMA, T30, DIESEL, QX56];
const AUTOMATIC: &[&str] = &[REF, ALTIMA, T30, DIESEL, QX56];
const MANUAL: &[&str] = &[ROGUE, T32];
const WITH_PRESSURE_SENSOR: &[&str] = &[REF, ROGUE, T32, ALTIMA, T30, QX56];

/// Groups of rows of `"ID" vehicles => "statement";`
macro_rules! groups {
    ($($title:literal { $($id:literal $vehicles:expr => $statement:literal;)* })*) => {
        &[$(($title, &[$(Rule { id: $id, vehicles: $vehicles, statement: $statement }),*])),*]
    };
}

pub(crate) fn rules() -> impl Iterator<Item = &'static Rule> {
    GROUPS.iter().flat_map(|(_, rules)| *rules)
}

pub(crate) const GROUPS: &[(&str, &[Rule])] = groups! {
    "Request path" {
        "REQ-1" ALL => "A selected fan speed is blower ON. Wanting to cool as well is A/C ON, unless the \
            evaporator is too cold. Each vehicle has its own way from the amp to the ECM. A BCM or meter on \
            that way puts each wire on CAN, whatever the other does.";
        "REQ-2" ALL => "Given both, a running engine and no cut, the ECM asks for the compressor. The IPDM \
            E/R closes the relay and reports its true state, and the clutch gets its power through a fuse.";
        "REQ-3" &[ROGUE] => "MAX A/C and the A/C switch raise A/C ON with the LED lit. D/F and DEF raise it \
            without lighting the LED, and the switch cannot lower it there.";
        "REQ-4" &[ROGUE] => "Once D/F or DEF has lasted long enough, A/C ON stays in other modes too, until \
            the ignition, the fan or the A/C switch is turned off.";
        "REQ-5" &[REF, ROGUE, T30, DIESEL, QX56] => "The amp makes a request by pulling its wire to ground. \
            Its receiver takes a grounded wire for a request, and an open one for none.";
        "REQ-6" ALL => "The ignition is on at ON and START. The BCM sends the key's position, the door and \
            the defogger. It closes the blower relay whenever the ignition is on, and the defogger relay \
            while that switch is on too. The meter sends road speed, and shows it with engine speed, coolant \
            and the door. The ECM sends pressure, engine speed, pedal and coolant. At ACC and OFF the relays \
            and drives drop. At OFF so do the speed and engine needles, and the bus sleeps, with no code.";
        "REQ-7" ALL => "While the fan is on, D/F and DEF raise A/C ON to dry the air, whatever the A/C switch says.";
        "REQ-8" ALL => "DEF switches an automatic system on, with the fan in AUTO. A manual one waits for its fan \
            dial.";
        "REQ-9" &[QX56] => "With the system off, A/C and then a mode switch it on, with the fan in AUTO. That is \
            the manual's function check of the clutch.";
    }
    "Compressor" {
        "CMP-1" WITH_PRESSURE_SENSOR => "The ECM stops the compressor when the high side's pressure is too high \
            or too low, and starts it again only well inside those limits.";
        "CMP-2" WITH_PRESSURE_SENSOR => "Past the relief valve's pressure, refrigerant escapes for good. The \
            Rogue's valve opens below its own cut at idle; its manual gives both figures, so both are kept. Another \
            chapter has the valve open at 3.8 MPa (related).";
        "CMP-3" &[DIESEL] => "A switch on the high side breaks the A/C ON wire when the pressure is too high or \
            too low.";
        "CMP-4" &[REF, ROGUE, T32, ALTIMA] => "The compressor runs briefly after an engine start, to spread its \
            oil, even with the A/C off. The ECM does this after a cold start; on the T32 the amp does, after \
            any. An ECV gets full duty meanwhile (assumed). A cut still stops it.";
        "CMP-5" &[REF, ROGUE, T32, ALTIMA, DIESEL] => "The amp withdraws A/C ON when the evaporator is cold \
            enough to ice, and restores it a few degrees higher.";
        "CMP-6" &[QX56] => "As CMP-5, but the two limits depend on the ambient temperature.";
        "CMP-7" &[REF, ROGUE, ALTIMA] => "In cool weather CMP-5's limits rise, so the compressor runs less. Full \
            cold in D/F or DEF is exempt.";
        "CMP-8" &[REF, T32] => "The amp raises the ECV's duty while the evaporator is warmer than its target, \
            and otherwise lowers it. Full cold and DEF get full duty. The IPDM E/R drives the valve.";
        "CMP-9" &[REF, T32] => "A scan tool can change that target.";
        "CMP-10" &[T30] => "The compressor never cycles: it shortens its own stroke to keep ice away.";
        "CMP-11" ALL => "The ECM stops the compressor for a floored pedal, cranking, an engine speed that is \
            very high or very low, and overheating.";
    }
    "Cooling fan" {
        "FAN-1" &[REF, T32] => "The amp sorts road speed into three stages and pressure into four. The manual \
            gives the numbers; which of them step up and which down is assumed.";
        "FAN-2" &[REF, T32] => "The two stages pick the fan strength that the amp asks of the ECM: a row for \
            each speed stage, a column for each pressure stage. With the A/C off it asks for none.";
        "FAN-3" ALL => "The fan runs as hard as the A/C or the coolant needs, whichever is more. Where the \
            amp asks for nothing, the ECM judges the A/C's need from speed and pressure. The IPDM E/R drives \
            the fan at the ECM's duty.";
    }
    "Blower" {
        "BLW-1" ALL => "The blower speeds up gradually.";
        "BLW-2" AUTOMATIC => "AUTO blows harder as the air-mix target nears either end. On the Altima, sun \
            raises the least air flow in VENT and B/L.";
        "BLW-3" AUTOMATIC => "When AUTO wants heat from a cold engine, the blower waits for the coolant, for a \
            limited time. DEF does not wait (assumed).";
        "BLW-4" &[REF, ALTIMA, QX56] => "With a hot evaporator, the blower waits while the compressor cools it.";
        "BLW-5" &[REF, ROGUE, ALTIMA] => "A fast blower slows down while the mode door travels.";
        "BLW-6" ALL => "Neither fan 0 nor ignition off forgets the driver's selections.";
    }
    "Doors" {
        "DOR-1" &[REF, T32, ALTIMA] => "Each mode shares the air among the centre, side and rear vents, the front \
            and rear foot outlets and the defroster, in that order below. Other vehicles have the Altima's \
            shares, as an assumption.";
        "DOR-2" &[REF, ALTIMA] => "Each mode, and OFF, has a position for the ventilator, max-cool, defroster and \
            foot doors. Which of the MODE switch's four rows is which mode is assumed.";
        "DOR-3" AUTOMATIC => "AUTO goes from VENT through B/L to FOOT as it wants warmer air; sun holds it back.";
        "DOR-4" &[REF, ROGUE, ALTIMA] => "In a hard frost, FOOT gives way to D/F.";
        "DOR-5" AUTOMATIC => "AUTO recirculates when it needs much cooling. Except on the QX56, the sun counts, \
            and the A/C must be on. The Altima has a part-fresh step between; the others keep their intake \
            across that band.";
        "DOR-6" ALL => "Some selections overrule the intake switch: MAX A/C recirculates, \
            and the modes marked below take fresh air. REC does nothing in those modes.";
        "DOR-7" MANUAL => "Step motors turn by four coils in sequence and report nothing, so lost steps go \
            unnoticed.";
        "DOR-8" MANUAL => "After a loss of power, or once the ignition has stopped a moving door often enough, the \
            next ignition ON runs each step motor to its stop to find it again. The DEF lamp flashes meanwhile.";
        "DOR-9" &[REF, ALTIMA, T30, DIESEL] => "Each door's motor has a controller (LCU) with an address on one \
            line. It is sent a target, and answers with its position. A break in the line stops every door.";
        "DOR-10" &[QX56] => "The amp reverses each DC motor's polarity to steer it, and reads its position as a \
            voltage (PBR). The defroster has a door of its own, and gets air only as far as that is open. \
            DEF opens it, and every other mode that the driver chooses shuts it, D/F too.";
    }
    "Temperature and sensors" {
        "TMP-1" AUTOMATIC => "With the ignition on, setting, cabin, ambient and sun decide the air-mix target. \
            Ambient also shifts the setting a little.";
        "TMP-2" &[REF, ALTIMA] => "The ends of the dial hold the door at full cold or full hot, whatever is measured.";
        "TMP-3" &[REF, ALTIMA, QX56] => "DUAL gives each side its own setting, sun, door and reckoning of the \
            cabin's temperature; without it the driver's setting serves both. The passenger's dial switches it \
            on (related). The QX56 has a rear zone too.";
        "TMP-4" MANUAL => "The air-mix door goes where the dial points.";
        "TMP-5" &[ROGUE] => "MAX A/C is full cold at the face vents, whatever the dial says (related).";
        "TMP-6" AUTOMATIC => "A warm evaporator makes AUTO ask for more cooling, from each output for which the \
            manual names the intake sensor.";
        "SEN-1" ALL => "Temperatures arrive as a thermistor's voltage, so an open circuit looks very cold and a \
            short very hot. The curve is related for the T30's in-vehicle sensor, and assumed for all others.";
        "SEN-2" AUTOMATIC => "The amp believes a rise in ambient only slowly, since the engine \
            warms the sensor. A warm restart carries on from the last value.";
        "SEN-3" &[REF, ALTIMA] => "The amp follows a large change at the evaporator quickly, and a small one slowly.";
        "SEN-4" AUTOMATIC => "The amp follows the sun slowly, so a tunnel changes little.";
        "SEN-5" WITH_PRESSURE_SENSOR => "The pressure sensor gives 1.0 to 4.0 V on a sound car that is cooling \
            (related). Its line is assumed: 0.6 V, and 1 V more for each MPa. So below 0.4 MPa, as on a cold day, it \
            gives less.";
    }
    "Fail-safe" {
        "FSF-1" &[REF, ALTIMA] => "An amp that has lost its panel cools and blows by itself, at the last setting: \
            in DEF with fresh air while both day and engine are cold, else in AUTO with part-fresh air.";
        "FSF-2" ALL => "While the ECM is silent, the IPDM E/R opens the A/C relay, reports it open and, with \
            the ignition on, runs the fan at full. It resumes when frames return.";
        "FSF-3" ALL => "An ECU that misses a message sets U1000, and uses a [safe value](#lost-messages) \
            until it returns. Each message is watched by itself, and a spoiled frame counts as missing. The \
            ECU's other work goes on.";
        "FSF-4" ALL => "With its coolant sensor failed, the ECM counts a warm-up from key-on, and runs the fan.";
        "FSF-5" ALL => "A failed pressure or intake sensor stops the compressor without waiting for its code, and \
            on the QX56 so does the ambient sensor. The amp's other sensors get substitutes.";
    }
    "Diagnosis" {
        "DIA-1" ALL => "A fault that lasts sets a code, which is kept until it is cleared. The coolant sensor's \
            codes light the warning lamp, until three good trips have passed (related).";
        "DIA-2" &[REF, QX56] => "The panel has two-digit codes for the sensors, the battery and CAN.";
        "DIA-3" &[QX56] => "Holding BACK and UP soon after ACC starts a test of the panel's lamps and switches.";
        "DIA-4" &[T30, DIESEL] => "Holding OFF soon after ignition ON starts the amp's self-diagnosis, whose last \
            step leads to the trimmers. It leaves the set temperature alone.";
        "DIA-5" ALL => "Working the driver's door soon after ignition ON, then turning the key off and soon \
            on again, makes the IPDM E/R cycle the clutch and then run the fan at full, for some rounds. \
            Ignition off ends it.";
        "DIA-6" &[QX56] => "The manual's procedure for a clutch that does not engage leads to each of its causes.";
        "DIA-7" &[T30, DIESEL] => "A meter finds the voltages of the manual's table at the amp's terminals.";
    }
    "The contract" {
        "NET-1" ALL => "An ECU sends its own messages of both buses, with the DBC's IDs, lengths and \
            periods. It sends none that its vehicle lacks, and none of another ECU, the plant or a tester. \
            Pins may also go out at each change.";
        "NET-2" ALL => "An ECU sends on `vcan0` while the key is not off, sends nothing at all there from 10 \
            s after at the latest, and wakes with the key. Its pins go on throughout.";
        "NET-3" ALL => "A rolling counter is one more in each frame, and goes from 15 to 0.";
        "NET-4" ALL => "A checksum is the CRC-8 SAE J1850 of bytes 0 to 6.";
        "NET-5" ALL => "A receiver does not act on a frame whose checksum is wrong.";
        "NET-6" ALL => "A receiver does not act on frames whose counter stands still or keeps leaping by 8. \
            It does act on the 0 that follows 15.";
        "NET-7" ALL => "A receiver does not act on a frame of the wrong length.";
        "NET-8" ALL => "After a loss of power an ECU starts afresh, and takes up its work with no new key-on.";
    }
    "UDS" {
        "UDS-1" ALL => "Each ECU has the default and the extended session, tester present, a VIN (F190) and \
            the refusals of ISO 14229-1. It takes and gives messages of several frames, and obeys flow \
            control.";
        "UDS-2" ALL => "A scan tool reads an ECU's codes, current and history, and clears them. A sound car \
            sets none, awake or asleep. The silence of [each ECU that it listens to](#lost-ecus) sets U1000.";
        "UDS-3" ALL => "A scan tool reads data by [identifier](reference/diagnostics.md). An active test \
            holds an output, only in the extended session and no longer than that lasts. The identifiers are \
            acnet's own.";
        "UDS-4" ALL => "The ECM also answers OBD-II, with the scalings of SAE J1979.";
    }
    "The car around the ECUs" {
        "PLT-1" &[REF, ALTIMA, QX56] => "In Nissan's performance test, vents and gauges lie within [its chart](plant.md).";
        "PLT-2" &[REF] => "At rest, both gauges show R-134a's saturation pressure. In a frost that is below the \
            low-pressure cut, so the compressor stays off, with no code.";
        "PLT-3" &[REF] => "Each refrigerant fault shows on the gauges as a technician would expect.";
        "PLT-4" AUTOMATIC => "From a hot or a cold soak, AUTO settles the cabin near the setting, and holds it.";
    }
};
