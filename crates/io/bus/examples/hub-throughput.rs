//! How many frames a second the hub carries from one sender to three readers, each on a thread of its own.
//!
//!     cargo run --release -p acnet-bus --example hub-throughput [FRAMES]
//!
//! The sender goes as fast as its socket lets it. A frame lost or out of order is a failure.

use std::error::Error;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use acnet_bus::{BusConfig, Connection, Filter, Server, Transport};
use acnet_can::{Bus, Frame, Id};
use tokio::runtime::{Builder, Runtime};

type Outcome<T = ()> = Result<T, Box<dyn Error + Send + Sync>>;

const READERS: usize = 3;
const BATCH: usize = 100;

fn runtime() -> Outcome<Runtime> {
    Ok(Builder::new_current_thread().enable_all().build()?)
}

fn start_hub() -> Outcome<BusConfig> {
    let (runtime, mut config) = (runtime()?, BusConfig::default());
    config.transport = Transport::Tcp(String::new());
    let server = runtime.block_on(Server::bind(([127, 0, 0, 1], 0).into(), &config))?;
    config.transport = server.transport();
    thread::spawn(move || runtime.block_on(server.run()));
    Ok(config)
}

fn start_reader(config: &BusConfig, frames: u64) -> Outcome<JoinHandle<Outcome>> {
    let runtime = runtime()?;
    let mut connection = runtime.block_on(Connection::open(config, Bus::Vehicle, &[Filter::ALL]))?;
    let read = async move {
        let (mut expected, mut batch) = (0, Vec::new());
        while expected < frames {
            tokio::time::timeout(Duration::from_secs(5), connection.recv_many(&mut batch)).await?;
            for received in batch.drain(..) {
                if received.frame.payload() != expected {
                    return Err(format!("expected frame {expected}, but got {}", received.frame).into());
                }
                expected += 1;
            }
        }
        Ok(())
    };
    Ok(thread::spawn(move || runtime.block_on(read)))
}

fn main() -> Outcome {
    let frames: u64 = std::env::args().nth(1).map_or(Ok(5_000_000), |count| count.parse())?;
    let config = start_hub()?;
    let readers = (0..READERS).map(|_| start_reader(&config, frames)).collect::<Outcome<Vec<_>>>()?;
    let id = Id::standard(0x123).ok_or("bad identifier")?;

    let (runtime, start) = (runtime()?, Instant::now());
    let mut sender = runtime.block_on(Connection::open(&config, Bus::Vehicle, &[]))?;
    for first in (0..frames).step_by(BATCH) {
        let batch: Vec<_> = (first..frames).take(BATCH).map(|n| Frame::from_payload(id, 8, n)).collect();
        runtime.block_on(sender.send_all(&batch))?;
    }
    for reader in readers {
        reader.join().map_err(|_| "a reader panicked")??;
    }
    let rate = frames as f64 / start.elapsed().as_secs_f64();
    println!("hub: {rate:.0} frames/s to each of {READERS} readers; none of {frames} lost or reordered");
    Ok(())
}
