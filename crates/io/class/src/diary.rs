//! A student's own steps, in words, with what their tools read.
//!
//! A name of a value stands in backquotes, and the page gives it its title.

use acnet_car::Car;
use acnet_catalog::KNOWN;
use acnet_control::Millis;
use acnet_dashboard::{Refusal, bay, scan};
use acnet_lab::{job_title, meter_text, point_title, shown};
use acnet_model::{NodeId, Value};
use serde_json::Value as Json;

use crate::deck::Workshop;
use crate::records::{Entry, Step};

const MOST_ENTRIES: usize = 500;
/// A lead that was moved on within this time was on its way, and a slider was being dragged.
const IN_PASSING: Millis = Millis(1500);

#[derive(Default)]
pub(crate) struct Diary {
    entries: Vec<Entry>,
    left_out: usize,
    /// What the last entry was about, and its time.
    last_topic: Option<(String, Millis)>,
    /// The scan tool reads its screen again and again.
    last_screen: String,
}

impl Diary {
    pub(crate) fn write(&mut self, at: Millis, text: String) {
        self.last_topic = None;
        if self.entries.len() == MOST_ENTRIES {
            // The start and the end of a job say the most.
            self.entries.remove(MOST_ENTRIES / 2);
            self.left_out += 1;
        }
        // A fast-forward is written down when it is over, and stands before what happened in it.
        let time_s = at.0 / 1000;
        let place = self.entries.partition_point(|it| it.time_s <= time_s);
        self.entries.insert(place, Entry { time_s, text });
    }

    pub(crate) fn last(&self) -> Option<&Entry> {
        self.entries.last()
    }

    pub(crate) fn entries(&self) -> Vec<Entry> {
        let mut entries = self.entries.clone();
        if self.left_out > 0 {
            let text = format!("{} steps are left out here.", self.left_out);
            entries.insert(MOST_ENTRIES / 2, Entry { time_s: entries[MOST_ENTRIES / 2].time_s, text });
        }
        entries
    }

    /// The car is as the step has left it.
    pub(crate) fn note(
        &mut self,
        at: Millis,
        step: &Step,
        answer: &Result<Json, Refusal>,
        car: &dyn Car,
        workshop: &Workshop,
    ) {
        let text = match step {
            Step::Scan(request) => self.of_scan(request, answer),
            _ if answer.is_err() => None,
            Step::Set(request) => return self.note_control(at, &request.name, car, workshop),
            Step::Bay(request) => of_bay(*request, car, workshop),
            Step::Service(order) => order.job().ok().map(|job| format!("Ordered. {}.", job_title(&job))),
            Step::Hint(text) => Some(format!("The instructor gave a hint: {text}")),
            Step::OwnHint(_) => Some("Asked for a hint.".to_owned()),
            Step::Fault(_) => Some("The instructor added a fault.".to_owned()),
        };
        text.into_iter().for_each(|text| self.write(at, text));
    }

    fn note_control(&mut self, at: Millis, name: &str, car: &dyn Car, workshop: &Workshop) {
        let Some(id) = acnet_catalog::named(name) else { return };
        let value = car.value(id);
        let (topic, text) = match id.name {
            "workshop.meter" | "workshop.red" | "workshop.black" => ("meter", measurement(car, workshop)),
            "workshop.unplugged" if value == Value::list([]) => {
                (id.name, Some("Refitted everything.".to_owned()))
            }
            "workshop.unplugged" => {
                let reading = measurement(car, workshop).map(|it| format!(" {it}")).unwrap_or_default();
                (id.name, Some(format!("Had these unplugged: {value}.{reading}")))
            }
            "workshop.sniffing" => {
                let verdict =
                    value_of(car, "workshop.leak_alarm").is_on().map(|it| if it { "alarm" } else { "quiet" });
                (
                    id.name,
                    verdict.map(|it| {
                        format!(
                            "Held the leak detector to the {}: {it}.",
                            value.to_string().replace('-', " ")
                        )
                    }),
                )
            }
            _ => (id.name, Some(format!("Set `{}` to {}.", id.name, shown(&id, &value).trim()))),
        };
        let Some(text) = text else { return };
        // Each place of the detector's probe is a reading, however quick.
        let was_in_passing = |(last, then): (String, Millis)| last == topic && at - then < IN_PASSING;
        if self.last_topic.take().is_some_and(was_in_passing) && topic != "workshop.sniffing" {
            self.entries.pop();
        }
        self.write(at, text);
        self.last_topic = Some((topic.to_owned(), at));
    }

    fn of_scan(
        &mut self,
        scan::Request { node, job }: &scan::Request,
        answer: &Result<Json, Refusal>,
    ) -> Option<String> {
        let ecu = node.parse::<NodeId>().ok()?.title();
        let text = match (job, answer) {
            (_, Err(Refusal(status, _))) if status.is_client_error() => return None,
            (_, Err(_)) => format!("Scanned the {ecu}: no answer."),
            (scan::Job::Read { screen: scan::Screen::Codes }, Ok(answer)) => {
                let codes = answer["codes"].as_array()?.iter().filter_map(|code| code["code"].as_str());
                let codes = Vec::from_iter(codes).join(", ");
                format!("Read the {ecu}'s codes: {}.", if codes.is_empty() { "none" } else { &codes })
            }
            (scan::Job::Read { screen: scan::Screen::Data }, _) => format!("Read the {ecu}'s data."),
            (scan::Job::Read { .. } | scan::Job::Release { .. }, _) => return None,
            (scan::Job::Erase, _) => format!("Erased the {ecu}'s codes."),
            (scan::Job::Hold { name, value }, _) => format!("Held `{name}` at {value}, in an active test."),
            (scan::Job::Write { name, value }, _) => format!("Wrote {value} to `{name}`."),
            (scan::Job::Start { name }, _) => format!("Started the {ecu}'s routine {name}."),
        };
        (std::mem::replace(&mut self.last_screen, text.clone()) != text).then_some(text)
    }
}

fn value_of(car: &dyn Car, name: &str) -> Value {
    car.value(acnet_catalog::named(name).expect("a test finds a mistyped name"))
}

/// `None` while the meter is off.
fn measurement(car: &dyn Car, workshop: &Workshop) -> Option<String> {
    let range = value_of(car, "workshop.meter").to_string();
    let [red, black] = ["workshop.red", "workshop.black"]
        .map(|lead| point_title(&workshop.diagram, &value_of(car, lead).to_string()));
    let reading = meter_text(&range, car.value(KNOWN.reading).number());
    match &*range {
        "off" => None,
        "amps" => Some(format!("Measured {reading} at {red}.")),
        _ => Some(format!("Measured {reading} from {red} to {black}.")),
    }
}

fn of_bay(request: bay::Request, car: &dyn Car, workshop: &Workshop) -> Option<String> {
    match request {
        bay::Request::NewCar {} => None,
        bay::Request::HeatSoak {} => Some("Soaked the car in the sun.".to_owned()),
        bay::Request::PerformanceTest {} => Some("Set up the performance test.".to_owned()),
        bay::Request::FastForward { seconds } => (seconds >= 1.0).then(|| {
            let labelled = workshop.setting.bands.iter().zip(["vent", "low side", "high side"]);
            let readings = labelled
                .map(|(band, label)| format!("{label} {}", shown(&band.value, &car.value(band.value))));
            let span =
                if seconds < 60.0 { format!("{seconds:.0} s") } else { format!("{:.0} min", seconds / 60.0) };
            format!("Waited {span}. Then: {}.", Vec::from_iter(readings).join(", "))
        }),
    }
}
