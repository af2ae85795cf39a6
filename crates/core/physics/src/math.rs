//! Small shapes that every part of the model uses.

pub(crate) const ZERO_C_K: f64 = 273.15;

/// `value` held inside a range; NaN counts as its low end.
pub(crate) fn within(value: f64, [least, most]: [f64; 2]) -> f64 {
    if value >= least { value.min(most) } else { least }
}

/// 0 up to `from`, 1 from `to`, and straight between.
pub(crate) fn ramp(value: f64, from: f64, to: f64) -> f64 {
    ((value - from) / (to - from)).clamp(0.0, 1.0)
}

/// `from` at a share of 0, and `to` at 1.
pub(crate) fn blend(from: f64, to: f64, share: f64) -> f64 {
    from + (to - from) * share
}

/// One step of a first-order lag. `dt_s` must be less than twice `lag_s`.
pub(crate) fn follow(value: &mut f64, target: f64, lag_s: f64, dt_s: f64) {
    *value = blend(*value, target, dt_s / (lag_s + 0.5 * dt_s));
    // A value that decays for ever turns subnormal, which is slow and never reads as zero.
    if (*value - target).abs() < 1e-6 {
        *value = target;
    }
}

pub(crate) fn square(value: f64) -> f64 {
    value * value
}

/// The coefficients go from the constant upwards.
pub(crate) fn polynomial(coefficients: &[f64], x: f64) -> f64 {
    coefficients.iter().rev().fold(0.0, |sum, coefficient| sum * x + coefficient)
}
