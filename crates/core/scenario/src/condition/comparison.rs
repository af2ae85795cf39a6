//! One comparison, such as `ipdm.ac_relay == false`.

use std::borrow::Cow;
use std::mem::discriminant;

use acnet_catalog::Dbcs;
use acnet_control::rounded;
use acnet_dbc::Signal;
use acnet_model::{Kind, Refusal, Value, ValueId, ValueSpec};
use acnet_text::did_you_mean;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Operator {
    Equal,
    Unequal,
    Below,
    AtMost,
    Above,
    AtLeast,
    Has,
    Lacks,
}

const OPERATORS: [(&str, Operator); 8] = [
    ("==", Operator::Equal),
    ("!=", Operator::Unequal),
    ("<", Operator::Below),
    ("<=", Operator::AtMost),
    (">", Operator::Above),
    (">=", Operator::AtLeast),
    ("has", Operator::Has),
    ("lacks", Operator::Lacks),
];

#[derive(Debug, Clone, PartialEq)]
enum Operand {
    Literal(Value),
    /// The numbers that share a name in a value table, as "Reserved" often does. At least two.
    AnyOf(Vec<Value>),
    Other {
        id: ValueId,
        offset: f64,
    },
}

impl Operand {
    fn value(&self, get: &impl Fn(ValueId) -> Value) -> Cow<'_, Value> {
        match self {
            Operand::Literal(value) => Cow::Borrowed(value),
            Operand::AnyOf(values) => Cow::Borrowed(&values[0]),
            Operand::Other { id, offset } => Cow::Owned(match get(*id) {
                // Rounded, so that 0.1 + 0.2 is 0.3.
                Value::Number(number) if *offset != 0.0 => rounded(number + offset, 6).into(),
                value => value,
            }),
        }
    }
}

/// A comparison of a value with a number, a name, a list or another value.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Comparison {
    subject: ValueId,
    operator: Operator,
    operand: Operand,
}

impl Comparison {
    /// An unknown value satisfies nothing, not even `!=` or `lacks`, unless it is compared with `unknown`.
    pub(super) fn holds(&self, get: &impl Fn(ValueId) -> Value) -> bool {
        let left = get(self.subject);
        match &self.operand {
            Operand::Literal(Value::Unknown) => {
                (left == Value::Unknown) == (self.operator == Operator::Equal)
            }
            Operand::AnyOf(values) if left != Value::Unknown => {
                values.contains(&left) == (self.operator == Operator::Equal)
            }
            _ => self.operator.holds(&left, &self.operand.value(get)),
        }
    }

    /// 0 if whether it holds is as `wanted`. Otherwise up to 1, and less where numbers have less far to go.
    pub(super) fn distance(&self, wanted: bool, get: &impl Fn(ValueId) -> Value) -> f64 {
        if self.holds(get) == wanted {
            return 0.0;
        }
        let must_part = self.operator == if wanted { Operator::Unequal } else { Operator::Equal };
        match (get(self.subject), &*self.operand.value(get), self.subject.kind) {
            (Value::Number(left), Value::Number(right), Kind::Number { min, max, .. }) if !must_part => {
                // A gap of a tenth of the value's range is half of the way. A counter's range says nothing.
                let halfway = ((max - min) / 10.0).min(1000.0);
                let gap = (left - right).abs().max(halfway * 1e-6);
                gap / (gap + halfway)
            }
            _ => 1.0,
        }
    }

    /// The values that it reads.
    pub(super) fn reads(&self) -> impl Iterator<Item = ValueId> + use<> {
        let other = if let Operand::Other { id, .. } = self.operand { Some(id) } else { None };
        [self.subject].into_iter().chain(other)
    }
}

impl Operator {
    fn holds(self, left: &Value, right: &Value) -> bool {
        let equal = match (left, right) {
            (Value::Number(left), Value::Number(right)) => match self {
                Operator::Below => return left < right,
                Operator::AtMost => return left <= right,
                Operator::Above => return left > right,
                Operator::AtLeast => return left >= right,
                _ => left == right,
            },
            (Value::Flag(left), Value::Flag(right)) => left == right,
            (Value::Name(left), Value::Name(right)) => left.eq_ignore_ascii_case(right),
            (Value::List(left), Value::List(right)) => {
                let has_all = right.iter().all(|item| left.contains(item));
                match self {
                    Operator::Has => return has_all,
                    Operator::Lacks => return !right.iter().any(|item| left.contains(item)),
                    _ => has_all && left.iter().all(|item| right.contains(item)),
                }
            }
            _ => return false,
        };
        equal == (self == Operator::Equal)
    }

    fn suits(self, kind: Kind) -> bool {
        match self {
            Operator::Equal | Operator::Unequal => true,
            Operator::Has | Operator::Lacks => matches!(kind, Kind::List(_)),
            _ => matches!(kind, Kind::Number { .. }),
        }
    }
}

impl Comparison {
    pub(super) fn parse(text: &str, dbcs: &Dbcs) -> Result<Comparison, Refusal> {
        let (name, rest) = split_name(text);
        if !name.starts_with(char::is_alphabetic) {
            return Err(Refusal::Invalid(format!(
                "`{text}` must start with a value's name, as in `plant.cabin_c < 25`"
            )));
        }
        let subject = dbcs.find(name)?;
        let (operator, rest) = operator(&subject, rest)?;
        Ok(Comparison { subject, operator, operand: operand(subject, operator, rest, dbcs)? })
    }
}

fn split_where(text: &str, belongs: impl Fn(char) -> bool) -> (&str, &str) {
    let text = text.trim();
    let (head, rest) = text.split_at(text.find(|letter| !belongs(letter)).unwrap_or(text.len()));
    (head, rest.trim())
}

fn is_quote(letter: char) -> bool {
    matches!(letter, '\'' | '"')
}

fn split_name(text: &str) -> (&str, &str) {
    let (name, rest) =
        split_where(text, |it| it.is_alphanumeric() || matches!(it, '.' | '_') || is_quote(it));
    (name.trim_matches(is_quote), rest)
}

fn operator<'a>(subject: &ValueSpec, text: &'a str) -> Result<(Operator, &'a str), Refusal> {
    let (typed, rest) = match split_where(text, |letter| "=!<>".contains(letter)) {
        ("", _) => split_where(text, |letter| !letter.is_whitespace()),
        symbols => symbols,
    };
    let suitable = || OPERATORS.into_iter().filter(|(_, operator)| operator.suits(subject.kind));
    let found = suitable().find(|(name, _)| name.eq_ignore_ascii_case(typed));
    found.map(|(_, operator)| (operator, rest)).ok_or_else(|| {
        let names: Vec<_> = suitable().map(|(name, _)| name).collect();
        let found = if typed.is_empty() { "nothing".to_owned() } else { format!("`{typed}`") };
        let names = names.join(", ");
        Refusal::Invalid(format!("{} must be followed by one of {names}, but {found} follows", subject.name))
    })
}

fn operand(subject: ValueId, operator: Operator, text: &str, dbcs: &Dbcs) -> Result<Operand, Refusal> {
    let name = subject.name;
    if text.is_empty() {
        return Err(Refusal::Invalid(format!("{name} is compared with nothing")));
    }
    if text.trim_matches(is_quote).eq_ignore_ascii_case("unknown") {
        return match operator {
            Operator::Equal | Operator::Unequal => Ok(Operand::Literal(Value::Unknown)),
            _ => Err(Refusal::Invalid(format!("write `{name} == unknown` or `{name} != unknown`"))),
        };
    }
    let signal = dbcs.signal_of(subject);
    match signal.map(|signal| signal_values(signal, text)).unwrap_or_default() {
        values if values.is_empty() => {}
        mut values if values.len() == 1 => return Ok(Operand::Literal(values.remove(0))),
        values if matches!(operator, Operator::Equal | Operator::Unequal) => {
            return Ok(Operand::AnyOf(values));
        }
        _ => return Err(Refusal::Invalid(format!("`{text}` names several values of {name}; use == or !="))),
    }
    let (other, rest) = split_name(text);
    if other.starts_with(char::is_alphabetic) && other.contains('.') {
        return other_value(&subject, other, rest, dbcs);
    }
    // A bound may lie outside the value's range, or between its steps.
    if let Kind::Number { .. } = subject.kind {
        let mistake = || {
            let hint = did_you_mean(text, signal.into_iter().flat_map(Signal::value_names));
            format!("{name} is compared with a value or a plain number such as 2.5, not `{text}`{hint}")
        };
        return number(text)
            .map(|number| Operand::Literal(number.into()))
            .ok_or_else(|| Refusal::Invalid(mistake()));
    }
    match subject.parse(&text.replace(|letter| is_quote(letter) || matches!(letter, '[' | ']'), " "))? {
        Value::List(items) if items.is_empty() && matches!(operator, Operator::Has | Operator::Lacks) => {
            Err(Refusal::Invalid(format!("for an empty list write `{name} == none`")))
        }
        literal => Ok(Operand::Literal(literal)),
    }
}

/// What a number, or a name of its value table, stands for in a signal of the user's.
fn signal_values(signal: &Signal, text: &str) -> Vec<Value> {
    let value =
        |raw| if signal.is_flag() { Value::Flag(raw != 0) } else { signal.number(raw).to_f64().into() };
    match number(text) {
        Some(bound) => Vec::from_iter((!signal.is_flag()).then(|| signal.comparable(bound).into())),
        None => signal.raws_named(text.trim_matches(is_quote)).into_iter().map(value).collect(),
    }
}

fn other_value(subject: &ValueSpec, name: &str, rest: &str, dbcs: &Dbcs) -> Result<Operand, Refusal> {
    let other = dbcs.find(name)?;
    if discriminant(&other.kind) != discriminant(&subject.kind) {
        let (left, right) = (kind_name(subject.kind), kind_name(other.kind));
        return Err(Refusal::Invalid(format!("{} is {left}, and {} is {right}", subject.name, other.name)));
    }
    let offset = match (rest.split_at_checked(1), other.kind) {
        _ if rest.is_empty() => Some(0.0),
        (Some(("+", amount)), Kind::Number { .. }) => number(amount),
        (Some(("-", amount)), Kind::Number { .. }) => number(amount).map(|amount| -amount),
        _ => None,
    };
    let mistake = || format!("`{rest}` cannot follow {name}; only a number's offset may, such as `- 5`");
    offset.map(|offset| Operand::Other { id: other, offset }).ok_or_else(|| Refusal::Invalid(mistake()))
}

fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

fn kind_name(kind: Kind) -> &'static str {
    match kind {
        Kind::Flag => "true or false",
        Kind::Number { .. } => "a number",
        Kind::Name(_) => "a name",
        Kind::List(_) => "a list",
    }
}
