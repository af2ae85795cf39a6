//! Who is in the class, and the secret by which each is known.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use acnet_dashboard::Refusal;
use axum::http::StatusCode;
use parking_lot::Mutex;
use subtle::ConstantTimeEq;
use unicode_normalization::UnicodeNormalization;

use crate::bench::Bench;
use crate::records::Debrief;
use crate::store::Store;

pub(crate) const MOST_STUDENTS: usize = 250;
const MOST_NAME_LETTERS: usize = 60;
/// A page that has read nothing for this many periods has gone, though its connection may linger.
const PATIENCE_PERIODS: u32 = 5;
/// Without those that are mistaken for each other.
const CODE_LETTERS: &[u8] = b"ABCDEFGHJKMNPQRSTUVWXYZ23456789";

pub(crate) fn random() -> u64 {
    getrandom::u64().expect("the system has random numbers")
}

/// 128 random bits.
pub(crate) fn new_secret() -> String {
    format!("{:016x}{:016x}", random(), random())
}

/// Such as `K7QF-3MXD`: short enough to copy from a board.
pub(crate) fn new_code() -> String {
    let letter = |_| char::from(CODE_LETTERS[random() as usize % CODE_LETTERS.len()]);
    [(); 2].map(|()| (0..4).map(letter).collect::<String>()).join("-")
}

pub(crate) fn is_same_secret(one: &str, other: &str) -> bool {
    one.as_bytes().ct_eq(other.as_bytes()).into()
}

pub(crate) struct Student {
    pub(crate) id: i64,
    pub(crate) name: String,
    pub(crate) work: Mutex<Work>,
    /// Counts down with each period, and is wound up whenever the student's own page reads its stream.
    attention: AtomicU32,
    /// Goes up with each new seat, which ends the streams of the old one.
    seats: AtomicU32,
}

#[derive(Default)]
pub(crate) struct Work {
    pub(crate) bench: Option<Bench>,
    pub(crate) finished: Vec<Finished>,
}

pub(crate) struct Finished {
    pub(crate) job_id: i64,
    /// In UTC.
    pub(crate) time: String,
    /// Without the steps, which stay in the database.
    pub(crate) debrief: Debrief,
}

impl Finished {
    pub(crate) fn new(job_id: i64, time: String, debrief: Debrief) -> Finished {
        Finished { job_id, time, debrief: Debrief { steps: Vec::new(), ..debrief } }
    }
}

impl Work {
    pub(crate) fn bench(&mut self) -> Result<&mut Bench, Refusal> {
        self.bench.as_mut().ok_or(Refusal(StatusCode::CONFLICT, "there is no car on this bench".to_owned()))
    }

    /// Those of that lab that are marked, or else those for practice.
    pub(crate) fn finished_in(&self, lab: &str, are_marked: bool) -> impl Iterator<Item = &Debrief> {
        let debriefs = self.finished.iter().map(|it| &it.debrief);
        debriefs.filter(move |it| it.heading.lab == lab && it.heading.number.is_some() == are_marked)
    }
}

impl Student {
    pub(crate) fn new(id: i64, name: String, work: Work) -> Arc<Student> {
        Arc::new(Student { id, name, work: work.into(), attention: 0.into(), seats: 0.into() })
    }

    pub(crate) fn note_attention(&self) {
        self.attention.store(PATIENCE_PERIODS, Ordering::Relaxed);
    }

    pub(crate) fn is_attending(&self) -> bool {
        self.attention.load(Ordering::Relaxed) > 0
    }

    /// Whether they are attending in this period.
    pub(crate) fn spend_attention(&self) -> bool {
        self.attention.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(1)).is_ok()
    }

    pub(crate) fn seat_number(&self) -> u32 {
        self.seats.load(Ordering::Relaxed)
    }
}

pub(crate) struct Place {
    pub(crate) student: Arc<Student>,
    pub(crate) seat: String,
    /// The instructor has let the next who joins under this name take the place.
    pub(crate) may_rejoin: bool,
}

pub(crate) struct Roster(pub(crate) Vec<Place>);

impl Roster {
    pub(crate) fn at_seat(&self, seat: &str) -> Option<Arc<Student>> {
        self.0.iter().find(|it| is_same_secret(&it.seat, seat)).map(|it| it.student.clone())
    }

    pub(crate) fn with_id(&self, id: i64) -> Option<&Place> {
        self.0.iter().find(|it| it.student.id == id)
    }

    /// Gives their seat.
    pub(crate) fn join(&mut self, typed_name: &str, store: &mut Store) -> Result<String, Refusal> {
        let (name, seat) = (tidy_name(typed_name)?, new_secret());
        let read = as_read(&name);
        let is_full = self.0.len() >= MOST_STUDENTS;
        match self.0.iter_mut().find(|it| as_read(&it.student.name) == read) {
            Some(place) if place.may_rejoin => place.reseat(&seat, false, store)?,
            Some(_) => {
                let reason = "that name is taken. If it is yours, ask your instructor to let you join again";
                return Err(Refusal(StatusCode::CONFLICT, reason.to_owned()));
            }
            None if is_full => {
                let reason =
                    format!("the class is full: it has {MOST_STUDENTS} students, which is the limit");
                return Err(Refusal(StatusCode::SERVICE_UNAVAILABLE, reason));
            }
            None => {
                let student = Student::new(store.add_student(&name, &seat)?, name, Work::default());
                self.0.push(Place { student, seat: seat.clone(), may_rejoin: false });
            }
        }
        Ok(seat)
    }

    /// Their old address stops working at once, in case it is in the wrong hands.
    pub(crate) fn let_rejoin(&mut self, id: i64, store: &mut Store) -> Result<(), Refusal> {
        let mut places = self.0.iter_mut().filter(|it| it.student.id == id);
        places.try_for_each(|place| place.reseat(&new_secret(), true, store))
    }
}

impl Place {
    fn reseat(&mut self, seat: &str, may_rejoin: bool, store: &mut Store) -> Result<(), Refusal> {
        store.set_seat(self.student.id, seat, may_rejoin)?;
        (self.seat, self.may_rejoin) = (seat.to_owned(), may_rejoin);
        self.student.seats.fetch_add(1, Ordering::Relaxed);
        Ok(())
    }
}

/// One line of text, with single spaces.
pub(crate) fn tidy(typed: &str, what: &str, most_letters: usize) -> Result<String, Refusal> {
    let text = typed.split_whitespace().collect::<Vec<_>>().join(" ");
    // These turn the text that follows round, or make one name pass for another.
    let is_unseen = |it: char| {
        it.is_control()
            || matches!(it, '\u{200b}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
    };
    let reason = match text.chars().count() {
        _ if text.contains(is_unseen) => format!("{what} cannot have invisible characters; type it anew"),
        count if count == 0 || count > most_letters => format!("{what} has 1 to {most_letters} letters"),
        _ => return Ok(text),
    };
    Err(Refusal(StatusCode::BAD_REQUEST, reason))
}

fn tidy_name(typed: &str) -> Result<String, Refusal> {
    let name = tidy(typed, "a name", MOST_NAME_LETTERS)?;
    let reason = Refusal(StatusCode::BAD_REQUEST, "a name needs a letter or a digit".to_owned());
    if as_read(&name).is_empty() { Err(reason) } else { Ok(name) }
}

/// Two names are one if a reader could take them for one: case, punctuation and the coding of accents do not count.
fn as_read(name: &str) -> String {
    // Hangul's fillers count as letters, but show nothing.
    let is_read = |it: &char| (it.is_alphanumeric() || *it == ' ') && !matches!(it, '\u{115f}' | '\u{1160}');
    name.nfkc().filter(is_read).collect::<String>().trim().to_lowercase()
}
