//! What is done to the car as a whole: a new one, a soak in the sun, the performance test's set-up, and fast-forward.

use acnet_car::{Car, Error};
use acnet_catalog::KNOWN;
use acnet_control::Millis;
use acnet_model::fault::FaultFilter;
use acnet_model::{Command, NodeId};
use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::Deserialize;

use crate::car::Handles;
use crate::controls::setting;
use crate::refusal::Refusal;
use crate::{Audience, performance};

const LONGEST_FAST_FORWARD_S: f64 = 7200.0;
const SOAK_SUN_WM2: f64 = 800.0;
/// What the reference car's cabin gains on the outside air, shut for two hours in that sun.
const SOAK_GAIN_K: f64 = 18.0;

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "kebab-case", deny_unknown_fields)]
pub(crate) enum Request {
    NewCar {},
    HeatSoak {},
    PerformanceTest {},
    FastForward { seconds: f64 },
}

pub(crate) async fn handle(
    State((car, audience)): State<(Handles, Audience)>,
    Json(request): Json<Request>,
) -> Result<Json<()>, Refusal> {
    let done = car.with(move |car| match request {
        // It would end the instructor's faults. All the others keep them.
        Request::NewCar {} if audience == Audience::Student => {
            Err(Refusal::forbidden("only the instructor can bring in a new car"))
        }
        Request::NewCar {} => Ok(new_car(car)?),
        Request::HeatSoak {} => heat_soak(car),
        Request::PerformanceTest {} => performance::set_up(car),
        Request::FastForward { seconds } => fast_forward(car, seconds),
    });
    done.await.map(Json)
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
    car.apply(&setting(&[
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

fn fast_forward(car: &mut dyn Car, seconds: f64) -> Result<(), Refusal> {
    if !(0.0..=LONGEST_FAST_FORWARD_S).contains(&seconds) {
        let cause = format!("a fast-forward takes 0 to {LONGEST_FAST_FORWARD_S} seconds, not {seconds}");
        return Err(Refusal(StatusCode::BAD_REQUEST, cause));
    }
    Ok(car.fast_forward(Millis::from_seconds(seconds))?)
}
