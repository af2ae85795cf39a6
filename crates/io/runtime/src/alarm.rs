//! Waiting for an instant.

pub(crate) use platform::Alarm;

/// Tokio's timers are up to a millisecond late, which is a tenth of the fastest frame's period.
#[cfg(target_os = "linux")]
mod platform {
    use std::io;
    use std::os::fd::{AsFd, AsRawFd, RawFd};
    use std::time::{Duration, Instant};

    use nix::sys::timerfd::{ClockId, Expiration, TimerFd, TimerFlags, TimerSetTimeFlags};
    use tokio::io::Interest;
    use tokio::io::unix::AsyncFd;

    struct Timer(TimerFd);

    impl AsRawFd for Timer {
        fn as_raw_fd(&self) -> RawFd {
            self.0.as_fd().as_raw_fd()
        }
    }

    pub(crate) struct Alarm {
        timer: AsyncFd<Timer>,
        set_for: Option<Instant>,
    }

    impl Alarm {
        pub(crate) fn new() -> io::Result<Alarm> {
            let timer = Timer(TimerFd::new(ClockId::CLOCK_MONOTONIC, TimerFlags::TFD_CLOEXEC)?);
            // SAFETY: `TimerFd` owns its descriptor, and keeps the same one until it is dropped.
            #[allow(unsafe_code)]
            let timer = unsafe { AsyncFd::register_with_interest(timer, Interest::READABLE) }?;
            Ok(Alarm { timer, set_for: None })
        }

        /// Cancel-safe. It may end early, for an instant that an earlier call gave.
        pub(crate) async fn wait_until(&mut self, instant: Instant) -> io::Result<()> {
            if self.set_for.replace(instant) != Some(instant) {
                // A span of zero would disarm it.
                let span = instant.saturating_duration_since(Instant::now()).max(Duration::from_nanos(1));
                self.timer.get_ref().0.set(Expiration::OneShot(span.into()), TimerSetTimeFlags::empty())?;
            }
            self.timer.readable().await?.clear_ready();
            self.set_for = None;
            Ok(())
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod platform {
    use std::io;
    use std::time::Instant;

    pub(crate) struct Alarm;

    impl Alarm {
        pub(crate) fn new() -> io::Result<Alarm> {
            Ok(Alarm)
        }

        pub(crate) async fn wait_until(&mut self, instant: Instant) -> io::Result<()> {
            tokio::time::sleep_until(instant.into()).await;
            Ok(())
        }
    }
}
