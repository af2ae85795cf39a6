//! Hysteresis, debounce, rate limit, lag and curve.

use crate::Millis;

/// Hysteresis: `state` after a set or a release condition. Setting wins.
#[inline]
pub fn latch(state: &mut bool, set: bool, release: bool) -> bool {
    *state = set || (*state && !release);
    *state
}

/// The stage, from 0, that `value` leads to: up on reaching `up[stage]`, down on falling to `down[stage - 1]`.
#[inline]
pub fn stage(mut current: usize, value: f64, up: &[f64], down: &[f64]) -> usize {
    while current > 0 && value <= down[current - 1] {
        current -= 1;
    }
    while current < up.len() && value >= up[current] {
        current += 1;
    }
    current
}

/// Debounce: how long a condition has held without a break.
#[derive(Debug, Clone, Copy, Default)]
pub struct Held {
    since: Option<Millis>,
}

impl Held {
    /// Whether `condition` holds, and has done for `seconds` or more.
    #[inline]
    pub fn lasts(&mut self, now: Millis, condition: bool, seconds: f64) -> bool {
        self.since = condition.then(|| self.since.unwrap_or(now));
        self.since.is_some_and(|since| (now - since).seconds() >= seconds)
    }
}

/// A pulse that comes once each time that it has been armed.
#[derive(Debug, Clone, Copy, Default)]
pub struct OneShot {
    armed: bool,
    ends: Millis,
}

impl OneShot {
    /// Ends any pulse, and lets the next [`OneShot::fire`] start one.
    #[inline]
    pub fn arm(&mut self) {
        *self = OneShot { armed: true, ends: Millis::ZERO };
    }

    #[inline]
    pub fn fire(&mut self, now: Millis, seconds: f64) {
        if std::mem::take(&mut self.armed) {
            self.ends = now + Millis::from_seconds(seconds);
        }
    }

    #[inline]
    pub fn is_on(&self, now: Millis) -> bool {
        now < self.ends
    }
}

/// Rate limit: `value` moved towards `target` by `most` at most.
#[inline]
pub fn slew(value: f64, target: f64, most: f64) -> f64 {
    if (target - value).abs() <= most { target } else { value + most.copysign(target - value) }
}

/// A first-order lag, stable at any step.
#[inline]
pub fn lag(value: f64, target: f64, dt_s: f64, time_constant_s: f64) -> f64 {
    if dt_s > 0.0 { value + (target - value) * dt_s / (time_constant_s + dt_s) } else { value }
}

/// The curve through `points` (`[x, y]`, x rising, at least one): linear between them, level beyond.
#[inline]
pub fn interpolate(points: &[[f64; 2]], x: f64) -> f64 {
    match points.iter().position(|point| x < point[0]) {
        Some(0) => points[0][1],
        None => points[points.len() - 1][1],
        Some(next) => {
            let ([x0, y0], [x1, y1]) = (points[next - 1], points[next]);
            y0 + (y1 - y0) * (x - x0) / (x1 - x0)
        }
    }
}

/// The double nearest to `value` written with that many decimal places, and never `-0`.
#[inline]
pub fn rounded(value: f64, decimals: usize) -> f64 {
    let scale = 10u64.pow(decimals as u32) as f64;
    whole(value * scale) / scale + 0.0
}

/// [`f64::round`], which is a library call where the processor has no instruction for it.
#[inline]
pub fn whole(value: f64) -> f64 {
    // From here on a double has no fraction, so adding this rounds, though a half goes to the even side.
    const NO_FRACTION: f64 = (1u64 << 52) as f64;
    let size = value.abs();
    if size < NO_FRACTION {
        let nearest = size + NO_FRACTION - NO_FRACTION;
        (if size - nearest == 0.5 { nearest + 1.0 } else { nearest }).copysign(value)
    } else {
        value
    }
}

/// The last result of a costly function of `N` numbers, which is asked for the same far more often than not.
#[derive(Debug, Clone, Copy)]
pub struct Memo<T, const N: usize = 1>(Option<([u64; N], T)>);

impl<T, const N: usize> Default for Memo<T, N> {
    fn default() -> Memo<T, N> {
        Memo(None)
    }
}

impl<T: Copy, const N: usize> Memo<T, N> {
    /// `function` must be the same in every call, and depend on nothing that changes but these numbers.
    #[inline]
    pub fn of_all(&mut self, numbers: [f64; N], function: impl FnOnce() -> T) -> T {
        let bits = numbers.map(f64::to_bits);
        match self.0 {
            Some((last, result)) if last == bits => result,
            _ => self.0.insert((bits, function())).1,
        }
    }
}

impl<T: Copy> Memo<T> {
    /// The same for one number.
    #[inline]
    pub fn of(&mut self, number: f64, function: impl FnOnce(f64) -> T) -> T {
        self.of_all([number], || function(number))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stages_keep_their_place_between_thresholds() {
        let next = |current, value| stage(current, value, &[20.0, 80.0], &[12.0, 72.0]);
        assert_eq!([next(0, 19.9), next(0, 20.0), next(0, 100.0)], [0, 1, 2]);
        assert_eq!([next(2, 72.1), next(2, 72.0), next(2, 0.0)], [2, 1, 0]);
    }

    #[test]
    fn a_break_restarts_the_debounce() {
        let mut held = Held::default();
        let timeline = [(0, true), (1999, true), (2000, true), (2001, false), (2002, true), (4001, true)];
        let seen = timeline.map(|(ms, condition)| held.lasts(Millis(ms), condition, 2.0));
        assert_eq!(seen, [false, false, true, false, false, false]);
    }

    #[test]
    fn curves_are_level_beyond_their_ends() {
        let curve = [[0.0, 10.0], [10.0, 30.0]];
        assert_eq!([-5.0, 5.0, 10.0, 50.0].map(|x| interpolate(&curve, x)), [10.0, 20.0, 30.0, 30.0]);
    }

    #[test]
    fn whole_is_round_to_the_bit() {
        let halves = (0..60).flat_map(|power| [0.0, 0.5, 1.5].map(|it| it + 2f64.powi(power).floor()));
        for edge in halves.chain([0.0, 0.5, f64::MIN_POSITIVE, f64::MAX, f64::INFINITY]) {
            for value in [edge.next_down(), edge, edge.next_up()].into_iter().flat_map(|it| [it, -it]) {
                assert_eq!(whole(value).to_bits(), value.round().to_bits(), "{value}");
            }
        }
        assert!(whole(f64::NAN).is_nan());
    }

    #[test]
    fn a_slew_lands_on_its_target() {
        assert_eq!([slew(0.0, 5.0, 2.0), slew(4.0, 5.0, 2.0), slew(0.0, -5.0, 2.0)], [2.0, 5.0, -2.0]);
    }
}
