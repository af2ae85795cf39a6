//! A node's state, once or as a stream.

use std::pin::Pin;
use std::process;
use std::sync::Arc;

use acnet_control::Millis;
use acnet_model::ValueId;
use acnet_proto::v1;
use acnet_proto::values::encode_all;
use tokio::time::{MissedTickBehavior, interval};
use tokio_stream::wrappers::IntervalStream;
use tokio_stream::{Stream, StreamExt};
use tonic::Status;

use super::connections::InUse;
use super::control::ControlService;
use super::encode;

pub(super) const MAX_WATCHERS: usize = 32;
const DEFAULT_INTERVAL: Millis = Millis(100);
const INTERVALS: std::ops::RangeInclusive<Millis> = Millis(10)..=Millis(60_000);

pub(super) type States = Pin<Box<dyn Stream<Item = Result<v1::State, Status>> + Send>>;

/// As in `GetStateRequest`.
pub(super) struct Asked {
    pub(super) ids: Vec<ValueId>,
    pub(super) values_only: bool,
    pub(super) kept_only: bool,
}

impl ControlService {
    /// The named values; all, for no names.
    pub(super) fn ids(&self, names: &[String]) -> Result<Vec<ValueId>, Status> {
        if names.is_empty() {
            return Ok(self.values.to_vec());
        }
        names.iter().map(|name| encode::find(&*self.shared.lock().node, name)).collect()
    }

    pub(super) async fn state(&self, &Asked { ref ids, values_only, kept_only }: &Asked) -> v1::State {
        let mut faults = Vec::new();
        if let Some(plant) = self.plant.as_ref().filter(|_| !values_only && !kept_only)
            && self.shared.visit(|host| host.hears_plant())
        {
            // If the plant has just died, its faults are gone with it.
            faults = plant.faults().await.unwrap_or_default();
        }
        let state = self.shared.visit(|host| {
            let (now, node) = (host.now, &host.node);
            let values = encode_all(ids.iter().map(|&id| (id, node.value(id))));
            let mut dtcs = Vec::new();
            if !values_only {
                faults.extend(node.faults(now).into_iter().map(encode::fault));
                dtcs = encode::dtcs(node.dtcs());
            }
            let forced = node.forced().iter().map(|id| id.name.to_owned()).collect();
            v1::State {
                node: self.node.to_string(),
                vehicle: self.vehicle.source().to_owned(),
                vehicle_hash: self.vehicle.hash(),
                time_s: now.seconds(),
                speed: host.usual_speed(),
                fast_forward_left_s: host.fast_forward_left().seconds(),
                achieved_speed: host.speedometer.reading,
                pid: process::id(),
                stand_in: node.is_stand_in(),
                not_ready: host.not_ready().unwrap_or_default().to_owned(),
                empty_seats: self.empty_seats.iter().map(ToString::to_string).collect(),
                values,
                faults,
                dtcs,
                forced,
            }
        });
        self.flush_codes().await;
        state
    }

    /// A state is made only when the connection has room for it, so a slow reader piles nothing up.
    pub(super) fn watch(&self, in_use: InUse, request: v1::WatchStateRequest) -> Result<States, Status> {
        let asked =
            Asked { ids: self.ids(&request.names)?, values_only: request.values_only, kept_only: false };
        let period = match request.interval.as_str() {
            "" => DEFAULT_INTERVAL,
            text => text.parse().map_err(|cause| encode::invalid(format!("interval: {cause}")))?,
        };
        if !INTERVALS.contains(&period) {
            let (least, most) = INTERVALS.into_inner();
            return Err(encode::invalid(format!("the interval goes from {least} to {most}, not {period}")));
        }
        let seat = self.watchers.clone().try_acquire_owned().map_err(|_| {
            Status::resource_exhausted(format!(
                "the {} serves {MAX_WATCHERS} streams at most",
                self.node.title()
            ))
        })?;
        let mut ticks = interval(period.into());
        ticks.set_missed_tick_behavior(MissedTickBehavior::Skip);
        let service = Arc::new((self.clone(), asked, seat, in_use));
        Ok(Box::pin(IntervalStream::new(ticks).then(move |_| {
            let service = service.clone();
            async move { Ok(service.0.state(&service.1).await) }
        })))
    }
}
