//! The car, for the server's tasks. Its calls block, so they are made on other threads.

use std::sync::Arc;

use acnet_car::SharedCar;

use crate::refusal::Refusal;

#[derive(Clone)]
pub(crate) struct Handles(pub(crate) Arc<dyn SharedCar>);

impl Handles {
    pub(crate) async fn with<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut dyn SharedCar) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        let car = self.0.clone();
        blocking(move || work(&mut *car.handle())).await
    }
}

/// Does work that blocks on another thread.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    tokio::task::spawn_blocking(work).await.expect("a call to the car does not panic")
}
