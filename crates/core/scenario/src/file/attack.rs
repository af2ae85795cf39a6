//! The `attack` of a step.

use acnet_can::candump::parse_frame;
use acnet_can::{Bus, Frame, Id, Message};
use acnet_control::Millis;
use acnet_medium::{Attack, Forgery, Method, Victims};
use acnet_model::{AttackKind, ValueSpec};
use acnet_signals::MESSAGES;
use acnet_text::{Item, Mistake, Table, did_you_mean};

/// As in the ROAD data set's fuzzing.
const FUZZ_PERIOD: Millis = Millis(5);
/// A replay's recording is kept in memory.
const LONGEST_RECORDING: Millis = Millis(600_000);

const SIGNALS_EXAMPLE: &str = "{ VehicleSpeed = 100 }";

/// Besides `kind` and `duration`.
const fn keys_of(kind: AttackKind) -> &'static [&'static str] {
    match kind {
        AttackKind::Flood => &["id", "message", "data", "every"],
        AttackKind::Fuzz => &["id", "message", "every"],
        AttackKind::Spoof => &["signals", "id", "message", "data", "every"],
        AttackKind::Replay => &["id", "message", "node", "from"],
        AttackKind::Suspend => &["id", "message", "node"],
        AttackKind::Masquerade => &["signals", "id", "message", "data"],
    }
}

pub(super) fn parse(item: Item, at: Millis) -> Result<Attack, Mistake> {
    let table = item.table("{ kind = \"flood\", id = \"000\", duration = \"5s\" }")?;
    let kind = table.require("kind", "flood")?.read(kind)?;
    let table = table.only(&[&["kind", "duration"], keys_of(kind)].concat())?;
    let (every, duration) = (table.time("every")?, table.time("duration")?.unwrap_or(Millis::NEVER));
    if every == Some(Millis::ZERO) || duration == Millis::ZERO {
        return Err(item.mistake("an attack's `every` and `duration` are 1ms or more"));
    }
    let victims = victims(&table)?;
    let id = if let Victims::Id(id) = victims { Some(id) } else { None };
    let method = match kind {
        AttackKind::Flood => {
            let id = id.unwrap_or(Id::FIRST);
            Method::Flood { frame: literal(&table, id)?.unwrap_or(Frame::from_payload(id, 8, 0)), every }
        }
        AttackKind::Fuzz => Method::Fuzz { id, every: every.unwrap_or(FUZZ_PERIOD) },
        AttackKind::Spoof => Method::Spoof { forgery: forgery(&table, id)?, every },
        AttackKind::Masquerade => Method::Masquerade(forgery(&table, id)?),
        AttackKind::Replay => Method::Replay { victims, span: recorded_span(&table, at, duration)? },
        AttackKind::Suspend if victims == Victims::All => {
            return Err(item.mistake("say what to suspend: a `node`, a `message` or an `id`"));
        }
        AttackKind::Suspend => Method::Suspend(victims),
    };
    Ok(Attack { start: at, end: at + duration, method })
}

fn kind(name: &str) -> Result<AttackKind, String> {
    let unknown = || format!("there is no attack `{name}`; the kinds are {}", AttackKind::NAMES.join(", "));
    AttackKind::named(&name.trim().to_ascii_lowercase()).ok_or_else(unknown)
}

fn victims(table: &Table) -> Result<Victims, Mistake> {
    let mut aims = table.members.iter().filter(|it| matches!(it.key, "id" | "message" | "node"));
    match (aims.next(), aims.next()) {
        (None, _) => Ok(Victims::All),
        (Some(first), Some(second)) => Err(second
            .mistake(format!("this attack has both `{}` and `{}`; give one of them", first.key, second.key))),
        (Some(&aim), None) if aim.key == "node" => super::step::ecu(aim).map(Victims::Of),
        (Some(aim), None) if aim.key == "message" => aim.read(message).map(|it| Victims::Id(it.id)),
        // A bare 280 could be meant as hex or as decimal.
        (Some(aim), None) if !aim.is_string() => {
            Err(aim.mistake("write the `id` in hex and in quotes, such as \"280\""))
        }
        (Some(aim), None) => aim.read(id).map(Victims::Id),
    }
}

fn id(text: &str) -> Result<Id, String> {
    let text = text.trim().to_ascii_lowercase();
    let digits = text.strip_prefix("0x").unwrap_or(&text);
    let of_width = if digits.len() == 8 { Id::extended } else { Id::standard };
    let id = u32::from_str_radix(digits, 16).ok().and_then(of_width);
    id.ok_or_else(|| format!("`{text}` is no ID: that is hex up to 7FF, or eight hex digits up to 1FFFFFFF"))
}

fn message(name: &str) -> Result<&'static Message, String> {
    let messages = || MESSAGES.iter().filter(|it| it.bus == Bus::Vehicle);
    let unknown =
        || format!("vcan0 has no message `{name}`{}", did_you_mean(name, messages().map(|it| it.name)));
    messages().find(|it| it.name.eq_ignore_ascii_case(name.trim())).ok_or_else(unknown)
}

/// The frame that `data` makes, if that is given.
fn literal(table: &Table, id: Id) -> Result<Option<Frame>, Mistake> {
    let frame = |data: &str| parse_frame(&format!("{id}#{}", data.replace(' ', "")));
    table.get("data").map(|data| data.read(frame)).transpose()
}

fn forgery(table: &Table, id: Option<Id>) -> Result<Forgery, Mistake> {
    let unknown =
        |id| table.whole.mistake(format!("no ECU reads {id}; to put such a frame on the bus, use `send`"));
    let named =
        id.map(|id| acnet_signals::message(Bus::Vehicle, id).ok_or_else(|| unknown(id))).transpose()?;
    match (table.get("signals"), table.get("data"), named) {
        (Some(signals), None, _) => forged_signals(signals, named),
        (None, Some(data), Some(message)) => {
            let frame = literal(table, message.id)?.filter(|it| it.is_classic_data() && it.len() == message.len);
            let wrong = || data.mistake(format!("the `data` of {} are {} bytes", message.name, message.len));
            Ok(Forgery { message, mask: u64::MAX, bits: frame.ok_or_else(wrong)?.payload() })
        }
        _ => Err(table.whole.mistake(format!(
            "say what to forge: either `signals`, such as {SIGNALS_EXAMPLE}, or `data` with a `message` or an `id`"
        ))),
    }
}

fn forged_signals(signals: Item, mut aim: Option<&'static Message>) -> Result<Forgery, Mistake> {
    let (mut mask, mut bits) = (0, 0);
    for (name, leaf) in signals.leaves(SIGNALS_EXAMPLE)? {
        let all = || acnet_signals::signals(Bus::Vehicle);
        let Some((message, signal)) = all().find(|(_, it)| it.name.eq_ignore_ascii_case(&name)) else {
            let hint = did_you_mean(&name, all().map(|(_, it)| it.name));
            return Err(leaf.mistake(format!("vcan0 has no signal `{name}`{hint}")));
        };
        let aim = *aim.get_or_insert(message);
        if aim != message {
            let cause = format!(
                "{} is in {}, not in {}; give each message a step of its own",
                signal.name, message.name, aim.name
            );
            return Err(leaf.mistake(cause));
        }
        mask = signal.with_raw(mask, u64::MAX);
        bits = signal.with_raw(bits, leaf.read(|text| ValueSpec::parse_raw(signal, text))?);
    }
    let message =
        aim.ok_or_else(|| signals.mistake(format!("`signals` should be like {SIGNALS_EXAMPLE}")))?;
    Ok(Forgery { message, mask, bits })
}

/// By default, as long as the attack and just before it.
fn recorded_span(table: &Table, at: Millis, duration: Millis) -> Result<[Millis; 2], Mistake> {
    let length = duration.min(LONGEST_RECORDING);
    let from = table.time("from")?.unwrap_or(at - length);
    if from >= at {
        return Err(table.whole.mistake(format!("a replay at {at} must be `from` an earlier time")));
    }
    Ok([from, at.min(from + length)])
}
