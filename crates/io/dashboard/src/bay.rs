//! What is done to the car as a whole: a new one, a soak in the sun, the performance test's set-up, and fast-forward.

use acnet_car::{Car, Error, performance};
use acnet_catalog::{KNOWN, setting};
use acnet_control::Millis;
use acnet_model::fault::FaultFilter;
use acnet_model::{Command, NodeId};
use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};

use crate::Audience;
use crate::car::Handles;
use crate::refusal::Refusal;

const LONGEST_FAST_FORWARD_S: f64 = 7200.0;
const SOAK_SUN_WM2: f64 = 800.0;
/// What the reference car's cabin gains on the outside air, shut for two hours in that sun.
const SOAK_GAIN_K: f64 = 18.0;

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(tag = "do", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Request {
    NewCar {},
    HeatSoak {},
    PerformanceTest {},
    FastForward { seconds: f64 },
}

impl Request {
    pub fn carry_out(self, car: &mut dyn Car, audience: Audience) -> Result<(), Refusal> {
        match self {
            // It would end the instructor's faults. All the others keep them.
            Request::NewCar {} if audience != Audience::Instructor => {
                Err(Refusal::forbidden("only the instructor can bring in a new car"))
            }
            Request::NewCar {} => Ok(new_car(car)?),
            Request::HeatSoak {} => heat_soak(car),
            Request::PerformanceTest {} => Ok(car.apply(&performance::set_up()).map(drop)?),
            Request::FastForward { seconds } => Ok(car.fast_forward(fast_forward_span(seconds)?)?),
        }
    }
}

pub(crate) async fn handle(
    State((car, audience)): State<(Handles, Audience)>,
    Json(request): Json<Request>,
) -> Result<Json<()>, Refusal> {
    car.with(move |car| request.carry_out(car, audience)).await.map(Json)
}

fn new_car(car: &mut dyn Car) -> Result<(), Error> {
    // This is refused during a live run, whose car must be left alone.
    car.fast_forward(Millis::ZERO)?;
    // The faults go first, or an ECU that is already new could store a code for one that is not yet.
    car.apply(&Command::ClearFaults(FaultFilter::new(None, None)?))?;
    car.apply(&Command::Reset(NodeId::Plant))?;
    for ecu in NodeId::ECUS {
        match car.apply(&Command::Reset(ecu)) {
            Err(error) if !error.is_not_running() => return Err(error),
            _ => {}
        }
    }
    Ok(())
}

/// The same car, with its faults, as it is found after standing shut in the sun.
fn heat_soak(car: &mut dyn Car) -> Result<(), Refusal> {
    let no_car = Error::NotRunning { node: NodeId::Plant, address: None };
    let inside_c = (car.value(KNOWN.ambient_c).number().ok_or(no_car)? + SOAK_GAIN_K).to_string();
    car.apply(&setting([
        ("driver.ignition", "off"),
        ("driver.speed_kph", "0"),
        ("driver.pedal_pct", "0"),
        ("driver.door_open", "false"),
        ("driver.windows_open", "false"),
        ("env.sun_wm2", &SOAK_SUN_WM2.to_string()),
        ("plant.cabin_c", &inside_c),
        ("plant.evaporator_c", &inside_c),
    ])?)?;
    Ok(())
}

pub fn fast_forward_span(seconds: f64) -> Result<Millis, Refusal> {
    if !(0.0..=LONGEST_FAST_FORWARD_S).contains(&seconds) {
        let cause = format!("a fast-forward takes 0 to {LONGEST_FAST_FORWARD_S} seconds, not {seconds}");
        return Err(Refusal(StatusCode::BAD_REQUEST, cause));
    }
    Ok(Millis::from_seconds(seconds))
}
