//! Random draws that are the same on every machine.

/// One round of the SplitMix64 generator.
#[inline]
fn split_mix(state: u64) -> u64 {
    let mut bits = state.wrapping_add(0x9E37_79B9_7F4A_7C15);
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ (bits >> 31)
}

#[derive(Debug, Clone)]
pub struct Dice(u64);

impl Dice {
    /// Each list of words has draws of its own.
    #[inline]
    pub fn new(seed: u64, words: impl IntoIterator<Item = u64>) -> Dice {
        Dice(words.into_iter().fold(split_mix(seed), |state, word| split_mix(state ^ word)))
    }

    #[inline]
    fn roll(&mut self) -> u64 {
        let next = split_mix(self.0);
        std::mem::replace(&mut self.0, next)
    }

    /// From 0, and below 1.
    #[inline]
    pub fn share(&mut self) -> f64 {
        (self.roll() >> 11) as f64 / (1u64 << 53) as f64
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.share() < probability
    }

    /// Both ends can come.
    #[inline]
    pub fn between(&mut self, least: u64, most: u64) -> u64 {
        least + self.roll() % (most.saturating_sub(least) + 1)
    }

    /// The same from at least 1, with each doubling about as likely as any other.
    pub fn spread(&mut self, least: u64, most: u64) -> u64 {
        let (least, most) = (least.clamp(1, most.max(1)), most.max(1));
        let doublings = self.between(0, u64::from((most / least).ilog2()));
        self.between(least << doublings, most.min((least << (doublings + 1)) - 1))
    }

    /// `None` if there are none.
    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get((self.roll() % items.len().max(1) as u64) as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first outputs of the generator's reference code, from a state of 0.
    #[test]
    fn it_is_split_mix_64() {
        assert_eq!([0, 0x9E37_79B9_7F4A_7C15].map(split_mix), [0xE220_A839_7B1D_CDAF, 0x6E78_9E6A_A1B9_65F4]);
    }

    #[test]
    fn draws_reach_both_ends_and_no_further() {
        let mut dice = Dice::new(1, []);
        for draw in [Dice::between, Dice::spread] {
            let draws: Vec<_> = (0..2000).map(|_| draw(&mut dice, 3, 40)).collect();
            assert_eq!((draws.iter().min(), draws.iter().max()), (Some(&3), Some(&40)));
        }
    }
}
