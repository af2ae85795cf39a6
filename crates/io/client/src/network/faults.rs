//! The calls about faults, which go to the plant when an ECU is not running.

use acnet_node::NodeId;
use acnet_node::fault::{Fault, FaultSpec};
use acnet_proto::v1;

use super::{Network, fields};
use crate::{ActiveFault, Catalogue, Error, decode};

impl Network {
    /// The plant answers for an ECU that is not running.
    pub async fn catalogue(&self, node: NodeId) -> Result<Catalogue, Error> {
        let ask = |keeper| async move {
            let port = self.port(keeper);
            port.call(port.control().list_faults(v1::ListFaultsRequest { node: node.to_string() })).await
        };
        ask_or_ask_plant(node, ask).await.map(decode::catalogue)
    }

    /// The plant takes the sensor, wire and part faults of an ECU that is not running.
    pub async fn inject(
        &self,
        node: NodeId,
        name: &str,
        params: &[(impl AsRef<str>, impl AsRef<str>)],
    ) -> Result<(), Error> {
        let request = &v1::InjectFaultRequest {
            name: name.to_owned(),
            params: fields(params)?,
            duration: String::new(),
            node: node.to_string(),
        };
        let ask = |keeper| async move {
            let port = self.port(keeper);
            port.call(port.control().inject_fault(request.clone())).await
        };
        match ask_or_ask_plant(node, ask).await {
            // A fault inside an ECU that has died is a good request with nobody to take it.
            Err(Error::Refused(text)) if self.is_sound_but_for_dead_ecu(node, name, params).await => {
                Err(Error::Failed(text))
            }
            answer => answer.map(drop),
        }
    }

    async fn is_sound_but_for_dead_ecu(
        &self,
        node: NodeId,
        name: &str,
        params: &[(impl AsRef<str>, impl AsRef<str>)],
    ) -> bool {
        let Err(absent) = self.dtcs(node).await else { return false };
        let params = params.iter().map(|(key, text)| (key, text));
        !self.is_empty_seat(&absent).await
            && self.vehicle().await.is_ok_and(|vehicle| Fault::new(&vehicle, node, name, params).is_ok())
    }

    /// Ends the faults of that node and name, where `None` matches all, and returns those that it ended.
    /// A node that does not answer is an error, but does not keep the others' faults from ending.
    pub async fn clear_faults(
        &self,
        node: Option<NodeId>,
        name: Option<&str>,
    ) -> Result<Vec<ActiveFault>, Error> {
        let lists_it = |node: &NodeId| name.is_none_or(|name| FaultSpec::find(*node, name).is_ok());
        let nodes =
            node.map_or_else(|| NodeId::ALL.into_iter().filter(lists_it).collect(), |only| vec![only]);
        let (mut cleared, mut first_error) = (Vec::new(), None);
        for node in nodes {
            let request =
                &v1::ClearFaultsRequest { name: name.unwrap_or_default().to_owned(), node: node.to_string() };
            let ask = |keeper| async move {
                let port = self.port(keeper);
                port.call(port.control().clear_faults(request.clone())).await
            };
            match ask_or_ask_plant(node, ask).await {
                Ok(answer) => cleared.extend(decode::faults(answer.cleared)),
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        first_error.map_or(Ok(cleared), Err)
    }
}

async fn ask_or_ask_plant<T, F>(node: NodeId, ask: impl Fn(NodeId) -> F) -> Result<T, Error>
where
    F: Future<Output = Result<T, Error>>,
{
    match ask(node).await {
        Err(absent) if absent.is_not_running() && node != NodeId::Plant => {
            ask(NodeId::Plant).await.map_err(|error| if error.is_not_running() { absent } else { error })
        }
        answer => answer,
    }
}
