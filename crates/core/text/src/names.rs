//! Help for a mistyped name.

/// The candidate that `typed` most resembles, in any letter case.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // No name is longer, and the comparison would take minutes on a whole file typed as one word.
    let typed = typed.chars().take(100).collect::<String>().to_lowercase();
    let likeness = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        strsim::normalized_damerau_levenshtein(&typed, &candidate) + strsim::jaro_winkler(&typed, &candidate)
    };
    candidates
        .into_iter()
        .map(|name| (likeness(name), name))
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|best| best.1)
}

/// The end of an error message: "; did you mean `name`?", or nothing when there are no candidates.
pub fn did_you_mean<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    nearest(typed, candidates).map(|name| format!("; did you mean `{name}`?")).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typos_and_missing_units_find_their_name() {
        let names = ["env.ambient_c", "acamp.ambient_c", "driver.speed_kph", "driver.pedal_pct"];
        assert_eq!(nearest("env.ambeint_c", names), Some("env.ambient_c"));
        assert_eq!(nearest("Driver.Speed", names), Some("driver.speed_kph"));
        assert_eq!(nearest("anything", []), None);
        assert_eq!(nearest(&"driver.pedal_pct".repeat(1 << 20), names), Some("driver.pedal_pct"));
    }
}
