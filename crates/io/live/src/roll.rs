//! Asks all nodes at once, as the explanation would show a false break between answers of different ages.

use std::time::Duration;

use acnet_car::{Snapshot, State, Wanted};
use acnet_model::{NodeId, NodeSet};
use tokio::task::JoinSet;
use tokio::time::timeout;

use crate::port::Port;

/// How long a display waits for a node.
pub(crate) const GLANCE: Duration = Duration::from_millis(200);

#[derive(Default)]
pub(crate) struct Roll {
    pub(crate) snapshot: Snapshot,
    answers: JoinSet<(NodeId, Option<State>)>,
    awaited: NodeSet,
}

impl Roll {
    /// A node that takes longer than `patience` is still awaited by the next call. It counts as dead once its own
    /// call has timed out.
    pub(crate) async fn call(&mut self, ports: &[Port], patience: Duration) {
        for port in ports.iter().filter(|port| !self.awaited.contains(port.node)).cloned() {
            self.answers.spawn(async move { (port.node, port.state(Wanted::Everything).await.ok()) });
        }
        self.awaited = NodeSet::from_iter(NodeId::ALL);
        let gather = async {
            while let Some(answer) = self.answers.join_next().await {
                let (node, state) = answer.expect("a call does not panic");
                self.snapshot.put(node, state);
                self.awaited.put(node, false);
            }
        };
        timeout(patience, gather).await.unwrap_or_default();
    }
}
