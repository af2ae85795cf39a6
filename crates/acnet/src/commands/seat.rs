//! `acnet seat`

use acnet_can::{Message, Signal};
use acnet_car::Car;
use acnet_live::Live;
use acnet_model::{NodeId, SeatSpec};
use acnet_settings::Settings;
use anyhow::{Result, ensure};

use crate::output;
use crate::table::columns;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// acamp, ecm, bcm, ipdm or meter; its vehicle is --vehicle, or else the running network's
    node: NodeId,
}

pub(crate) fn run(&Args { node }: &Args, settings: &Settings) -> Result<()> {
    ensure!(node != NodeId::Plant, "only an ECU's seat can be left to another program, not the plant's");
    let vehicle = match settings.chosen_vehicle()? {
        Some(chosen) => chosen,
        None => Live::new(settings)?.vehicle().or_else(|_| settings.vehicle())?,
    };
    let (seat, network) = (SeatSpec::of(node, &vehicle), &vehicle.network);
    let mut text = format!("The {}'s seat on {}\n\nIt must send:\n", node.title(), vehicle.source());
    text.extend(seat.sends.iter().map(|message| describe(message, |_| true)));
    text += "\nIt may read:\n";
    text.extend(seat.reads.iter().map(|message| describe(message, |it| it.receivers.contains(&node.name()))));
    output::line(format!(
        "{text}\nLayouts: `acnet dbc vcan0` and `acnet dbc vcan1`. Times are simulated: divide them by SimSpeed.\n\
         On vcan0, send while the ignition is not off, and for {} s after; {} s of silence is a lost message to the others.\n\
         On vcan1, send always, and at once on a change; after 1 s of silence a pin counts as unpowered.\n\
         To take the seat: acnet check {node} --ecu {node}=COMMAND, or on the live buses: acnet up --without {node}",
        network.sleep_after_s, network.timeout_s
    ))
}

fn describe(message: &Message, is_shown: impl Fn(&Signal) -> bool) -> String {
    let when = message.period_ms.map_or("on demand".to_owned(), |ms| format!("every {ms} ms"));
    let Message { bus, id, name, len, .. } = message;
    let row = |signal: &Signal| {
        let takes = match signal.names {
            [] if signal.is_flag() => "0 or 1".to_owned(),
            [] => format!("{} to {} {}", signal.min, signal.max, signal.unit),
            names => names.join(", "),
        };
        [signal.name.to_owned(), format!("{} ({})", signal.comment, takes.trim_end())]
    };
    let rows: Vec<_> = message.signals.iter().filter(|signal| is_shown(signal)).map(row).collect();
    format!("  {bus} {id} {name}, length {len}, {when}\n{}", columns("      ", &rows))
}
