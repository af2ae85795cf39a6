//! Work on every core, with results in order.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;

/// An FMU runs on these stacks, and may count on as much as a main thread has.
const STACK_BYTES: usize = 16 << 20;

/// Does `work` on each item, on all cores, and hands the results to `take` in the items' order as they come.
/// Once `take` fails, the work under way is finished and the rest is dropped.
pub fn in_parallel<I: Sync, T: Send, E>(
    items: &[I],
    work: impl Fn(&I) -> T + Sync,
    mut take: impl FnMut(T) -> Result<(), E>,
) -> Result<(), E> {
    let next = AtomicUsize::new(0);
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    thread::scope(|scope| {
        let (sender, results) = mpsc::sync_channel(cores);
        for _ in 0..cores.min(items.len()) {
            let (sender, next, work) = (sender.clone(), &next, &work);
            let each_in_turn = move || {
                loop {
                    let place = next.fetch_add(1, Ordering::Relaxed);
                    if items.get(place).is_none_or(|item| sender.send((place, work(item))).is_err()) {
                        break;
                    }
                }
            };
            thread::Builder::new()
                .stack_size(STACK_BYTES)
                .spawn_scoped(scope, each_in_turn)
                .expect("a thread");
        }
        drop(sender);
        let (mut early, mut wanted) = (BTreeMap::new(), 0);
        for (place, result) in results {
            early.insert(place, result);
            while let Some(result) = early.remove(&wanted) {
                take(result)?;
                wanted += 1;
            }
        }
        Ok(())
    })
}
