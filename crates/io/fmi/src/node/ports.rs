//! Carries values between an FMU's plain ports and the framing, with one call for each type.

use acnet_control::Millis;
use acnet_model::framing::{Framing, Quantity};
use acnet_model::{Breakdown, Outbox};
use acnet_signals::{MESSAGE_COUNT, MessageSet};
use acnet_text::printable;

use crate::native::{Batch, Instance};
use crate::plan::{Joint, Plan};

pub(super) struct Ports {
    inputs: Vec<Group>,
    outputs: Vec<Group>,
    /// What the outputs make of each message.
    payloads: [u64; MESSAGE_COUNT],
}

/// The ports of one type and direction.
struct Group {
    joints: Vec<Joint>,
    batch: Batch,
    /// The other side has yet to see the batch.
    is_news: bool,
    /// Of outputs: the batch as it was last read.
    last_words: Vec<u64>,
}

fn grouped(joints: &[Joint]) -> Vec<Group> {
    let mut joints = joints.to_vec();
    joints.sort_by_key(|it| it.scalar as u8);
    let group = |joints: &[Joint]| {
        let batch = Batch::new(joints[0].scalar, joints.iter().map(|it| it.reference).collect());
        Group { joints: joints.to_vec(), last_words: batch.words().to_vec(), batch, is_news: true }
    };
    joints.chunk_by(|a, b| a.scalar == b.scalar).map(group).collect()
}

impl Ports {
    pub(super) fn new(plan: &Plan) -> Ports {
        Ports { inputs: grouped(&plan.inputs), outputs: grouped(&plan.outputs), payloads: [0; _] }
    }

    /// Works the inputs out, and returns whether any must be set.
    #[inline]
    pub(super) fn sample_inputs(&mut self, now: Millis, framing: &mut Framing) -> bool {
        if now < framing.inputs_hold_until {
            return false;
        }
        let mut hold_until = Millis::NEVER;
        for group in &mut self.inputs {
            for (index, joint) in group.joints.iter().enumerate() {
                let (value, until) = framing.read(now, joint.source);
                group.is_news |= group.batch.put(index, (value - joint.offset) / joint.scale);
                hold_until = hold_until.min(until);
            }
        }
        framing.inputs_hold_until = hold_until;
        self.inputs.iter().any(|it| it.is_news)
    }

    pub(super) fn set_inputs(&mut self, instance: &mut Instance) -> Result<(), Breakdown> {
        for group in &mut self.inputs {
            if std::mem::take(&mut group.is_news) {
                instance.set(&mut group.batch)?;
            }
        }
        Ok(())
    }

    #[inline]
    pub(super) fn get_outputs(
        &mut self,
        instance: &mut Instance,
        outbox: &mut Outbox,
    ) -> Result<(), Breakdown> {
        let mut touched = MessageSet::default();
        for group in &mut self.outputs {
            instance.get(&mut group.batch)?;
            if group.is_news || group.batch.words().iter().ne(&group.last_words) {
                touched |= group.encode(&mut self.payloads)?;
            }
        }
        for message in touched.iter() {
            outbox.put_if_changed(message, self.payloads[message.index]);
        }
        Ok(())
    }
}

impl Group {
    /// Returns the messages that its ports belong to.
    fn encode(&mut self, payloads: &mut [u64]) -> Result<MessageSet, Breakdown> {
        self.is_news = false;
        self.last_words.copy_from_slice(self.batch.words());
        for (index, joint) in self.joints.iter().enumerate() {
            let value = self.batch.number(index) * joint.scale + joint.offset;
            if value.is_nan() {
                return Err(Breakdown(format!("its output `{}` is NaN", printable(&joint.port))));
            }
            if let Quantity::Signal(signal) = joint.source.quantity {
                let payload = &mut payloads[joint.source.message.index];
                *payload = signal.encode(*payload, value);
            }
        }
        Ok(self.joints.iter().map(|it| it.source.message).collect())
    }
}
