//! Waiting for a deadline that there may not be.

use tokio::time::{Instant, sleep_until};

/// For a branch of `select!` that matches `Some(())`, and so is left out when there is no deadline.
pub async fn until(deadline: Option<Instant>) -> Option<()> {
    sleep_until(deadline?).await;
    Some(())
}
