//! The text of an `expect` step: comparisons, joined by `and` and `or`.

mod comparison;

use acnet_catalog::Dbcs;
use acnet_model::{Refusal, Value, ValueId};

use comparison::Comparison;

const MOST_BRACKETS_DEEP: usize = 16;

/// `and` binds more tightly than `or`, and round brackets group.
#[derive(Debug, Clone, PartialEq)]
pub struct Condition(Term);

#[derive(Debug, Clone, PartialEq)]
enum Term {
    One(Comparison),
    All(Vec<Term>),
    Any(Vec<Term>),
}

impl Condition {
    pub fn parse(text: &str, dbcs: &Dbcs) -> Result<Condition, Refusal> {
        if text.contains("&&") || text.contains("||") {
            return Err(Refusal::Invalid("join comparisons with the words `and` and `or`".to_owned()));
        }
        check_brackets(text)?;
        Term::parse(text.trim(), dbcs).map(Condition)
    }

    /// An unknown value satisfies no comparison, unless it is compared with `unknown`.
    pub fn holds(&self, get: impl Fn(ValueId) -> Value) -> bool {
        self.0.holds(&get)
    }

    /// How far it is from holding, if that is `wanted`, or else from failing. It is 0 once it is there, and each
    /// comparison that has yet to change adds up to 1.
    pub(crate) fn distance(&self, wanted: bool, get: impl Fn(ValueId) -> Value) -> f64 {
        self.0.distance(wanted, &get)
    }

    /// The values that it reads, each once.
    pub fn reads(&self) -> Vec<ValueId> {
        let mut ids = Vec::new();
        self.0.add_reads(&mut ids);
        ids
    }

    /// Those of the comparisons that keep it from holding.
    pub(crate) fn culprits(&self, get: impl Fn(ValueId) -> Value) -> Vec<ValueId> {
        let mut ids = Vec::new();
        self.0.add_culprits(&get, &mut ids);
        ids
    }
}

impl Term {
    fn holds(&self, get: &impl Fn(ValueId) -> Value) -> bool {
        match self {
            Term::One(comparison) => comparison.holds(get),
            Term::All(terms) => terms.iter().all(|term| term.holds(get)),
            Term::Any(terms) => terms.iter().any(|term| term.holds(get)),
        }
    }

    fn distance(&self, wanted: bool, get: &impl Fn(ValueId) -> Value) -> f64 {
        let (terms, needs_each) = match self {
            Term::One(comparison) => return comparison.distance(wanted, get),
            Term::All(terms) => (terms, wanted),
            Term::Any(terms) => (terms, !wanted),
        };
        let distances = terms.iter().map(|term| term.distance(wanted, get));
        if needs_each { distances.sum() } else { distances.fold(f64::INFINITY, f64::min) }
    }

    fn add_reads(&self, ids: &mut Vec<ValueId>) {
        match self {
            Term::One(comparison) => {
                for id in comparison.reads() {
                    if !ids.contains(&id) {
                        ids.push(id);
                    }
                }
            }
            Term::All(terms) | Term::Any(terms) => terms.iter().for_each(|term| term.add_reads(ids)),
        }
    }

    fn add_culprits(&self, get: &impl Fn(ValueId) -> Value, ids: &mut Vec<ValueId>) {
        match self {
            _ if self.holds(get) => {}
            Term::One(_) => self.add_reads(ids),
            Term::All(terms) | Term::Any(terms) => terms.iter().for_each(|term| term.add_culprits(get, ids)),
        }
    }

    fn parse(text: &str, dbcs: &Dbcs) -> Result<Term, Refusal> {
        for (word, join) in [("or", Term::Any as fn(_) -> _), ("and", Term::All)] {
            let parts = split_at_word(text, word);
            if parts.len() > 1 {
                if parts.contains(&"") {
                    return Err(Refusal::Invalid(format!("`{word}` needs a comparison on each side")));
                }
                return parts
                    .into_iter()
                    .map(|part| Term::parse(part, dbcs))
                    .collect::<Result<_, _>>()
                    .map(join);
            }
        }
        match text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
            Some(inner) if check_brackets(inner).is_ok() => Term::parse(inner.trim(), dbcs),
            _ if text.contains('(') => Err(Refusal::Invalid(format!(
                "in `{text}`, brackets must group comparisons for `and` or `or`"
            ))),
            _ => Comparison::parse(text, dbcs).map(Term::One),
        }
    }
}

/// The parts between the places where `word` stands alone, outside all brackets.
fn split_at_word<'a>(text: &'a str, word: &str) -> Vec<&'a str> {
    let is_gap = |letter: char| letter.is_whitespace() || matches!(letter, '(' | ')');
    let (mut parts, mut start, mut end, mut depth) = (Vec::new(), 0, 0, 0);
    for piece in text.split_inclusive(is_gap) {
        if depth == 0 && piece.trim_end_matches(is_gap).eq_ignore_ascii_case(word) {
            parts.push(text[start..end].trim());
            start = end + word.len();
        }
        depth += i32::from(piece.ends_with('(')) - i32::from(piece.ends_with(')'));
        end += piece.len();
    }
    parts.push(text[start..].trim());
    parts
}

fn check_brackets(text: &str) -> Result<(), Refusal> {
    let depth = text.chars().try_fold(0usize, |depth, letter| match letter {
        '(' => Some(depth + 1).filter(|&depth| depth <= MOST_BRACKETS_DEEP),
        ')' => depth.checked_sub(1),
        _ => Some(depth),
    });
    let mistake = || format!("round brackets must pair up, and go at most {MOST_BRACKETS_DEEP} deep");
    depth.filter(|&depth| depth == 0).map(drop).ok_or_else(|| Refusal::Invalid(mistake()))
}
