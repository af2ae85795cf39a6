//! The class's work, in SQLite. Nothing is answered before it is in here.

use std::fs::DirBuilder;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use acnet_control::Millis;
use acnet_dashboard::Refusal;
use axum::http::StatusCode;
use rusqlite::types::Type;
use rusqlite::{Connection, ErrorCode, OptionalExtension, Row, params};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tracing::error;

use crate::records::{Deal, Debrief, Step};

const FILE_NAME: &str = "class.sqlite";
/// "acnt", so that no other program's database is taken for ours.
const APPLICATION_ID: i32 = 0x6163_6E74;

/// Each takes the schema to its next version, from 0, which is an empty file. None is ever changed.
const MIGRATIONS: [&str; 1] = ["
    CREATE TABLE class (instructor_key TEXT NOT NULL, code TEXT NOT NULL);
    CREATE TABLE students (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT NOT NULL,
        seat TEXT NOT NULL,
        may_rejoin INTEGER NOT NULL DEFAULT 0
    );
    CREATE TABLE jobs (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        student_id INTEGER NOT NULL REFERENCES students ON DELETE CASCADE,
        deal TEXT NOT NULL,
        clock_ms INTEGER NOT NULL DEFAULT 0,
        finished TEXT,
        debrief TEXT
    );
    CREATE INDEX jobs_by_student ON jobs (student_id);
    CREATE TABLE steps (
        id INTEGER PRIMARY KEY,
        job_id INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
        at_ms INTEGER NOT NULL,
        step TEXT NOT NULL
    );
    CREATE INDEX steps_by_job ON steps (job_id);
"];

/// Why the class's work cannot be opened. It names the file.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct StoreError {
    path: PathBuf,
    cause: String,
}

/// A call to the database has failed while the class runs.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub(crate) struct Failure(#[from] rusqlite::Error);

impl From<Failure> for Refusal {
    fn from(failure: Failure) -> Refusal {
        error!("the class's database has failed: {failure}");
        Refusal(
            StatusCode::INSUFFICIENT_STORAGE,
            format!("that was not done, as it could not be saved: {failure}"),
        )
    }
}

type Result<T, E = Failure> = std::result::Result<T, E>;

pub struct Store {
    path: PathBuf,
    connection: Connection,
}

pub(crate) struct KeptStudent {
    pub(crate) id: i64,
    pub(crate) name: String,
    pub(crate) seat: String,
    pub(crate) may_rejoin: bool,
}

pub(crate) struct JobInHand {
    pub(crate) id: i64,
    pub(crate) deal: Deal,
    /// Times are since the car's arrival.
    pub(crate) clock: Millis,
    pub(crate) steps: Vec<(Millis, Step)>,
}

pub(crate) fn to_json(record: &impl Serialize) -> String {
    serde_json::to_string(record).expect("a record has only texts as keys")
}

fn from_json<T: DeserializeOwned>(row: &Row, column: usize) -> rusqlite::Result<T> {
    serde_json::from_str(row.get_ref(column)?.as_str()?)
        .map_err(|cause| rusqlite::Error::FromSqlConversionFailure(column, Type::Text, cause.into()))
}

fn millis(row: &Row, column: usize) -> rusqlite::Result<Millis> {
    row.get::<_, u32>(column).map(|ms| Millis(ms.into()))
}

impl Store {
    /// Makes the folder and the file if need be. Only their owner may read them, as they hold the class's secrets.
    pub fn open(folder: &Path) -> Result<Store, StoreError> {
        let path = folder.join(FILE_NAME);
        let create = || std::fs::File::options().append(true).create(true).mode(0o600).open(&path);
        let made =
            DirBuilder::new().recursive(true).mode(0o700).create(folder).and_then(|()| create().map(drop));
        let opened = made.map_err(|cause| format!("cannot write it: {cause}")).and_then(|()| connect(&path));
        match opened {
            Ok(connection) => Ok(Store { path, connection }),
            Err(cause) => Err(StoreError { path, cause }),
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// As a full disk would.
    #[cfg(test)]
    pub(crate) fn refuse_writes(&self) {
        self.connection.pragma_update(None, "query_only", true).unwrap();
    }

    pub(crate) fn error(&self, cause: impl ToString) -> StoreError {
        StoreError { path: self.path.clone(), cause: cause.to_string() }
    }

    /// A commit outlasts a crash of the program in any case. This one also outlasts a power cut, at the cost of a wait for
    /// the disk.
    fn durably<T>(&mut self, write: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        self.connection.pragma_update(None, "synchronous", "FULL")?;
        let written = self.connection.transaction().and_then(|transaction| {
            let written = write(&transaction)?;
            transaction.commit().map(|()| written)
        });
        self.connection.pragma_update(None, "synchronous", "NORMAL")?;
        Ok(written?)
    }

    fn rows<T>(
        &self,
        sql: &str,
        params: impl rusqlite::Params,
        read: impl Fn(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        Ok(self.connection.prepare(sql)?.query_map(params, read)?.collect::<Result<_, _>>()?)
    }

    /// The instructor's key and the class's code. A new class keeps those given.
    pub(crate) fn secrets(&mut self, key: &str, code: &str) -> Result<(String, String)> {
        self.durably(|it| {
            it.execute("INSERT INTO class SELECT ?, ? WHERE NOT EXISTS (SELECT * FROM class)", [key, code])?;
            it.query_row("SELECT instructor_key, code FROM class", [], |row| row.try_into())
        })
    }

    pub(crate) fn students(&self) -> Result<Vec<KeptStudent>> {
        self.rows("SELECT id, name, seat, may_rejoin FROM students ORDER BY id", [], |row| {
            Ok(KeptStudent { id: row.get(0)?, name: row.get(1)?, seat: row.get(2)?, may_rejoin: row.get(3)? })
        })
    }

    pub(crate) fn add_student(&mut self, name: &str, seat: &str) -> Result<i64> {
        self.connection.execute("INSERT INTO students (name, seat) VALUES (?, ?)", [name, seat])?;
        Ok(self.connection.last_insert_rowid())
    }

    pub(crate) fn set_seat(&mut self, student_id: i64, seat: &str, may_rejoin: bool) -> Result<()> {
        let sql = "UPDATE students SET seat = ?, may_rejoin = ? WHERE id = ?";
        Ok(self.connection.execute(sql, params![seat, may_rejoin, student_id]).map(drop)?)
    }

    pub(crate) fn remove_student(&mut self, student_id: i64) -> Result<()> {
        Ok(self.connection.execute("DELETE FROM students WHERE id = ?", [student_id]).map(drop)?)
    }

    pub(crate) fn add_job(&mut self, student_id: i64, deal: &Deal) -> Result<i64> {
        self.connection.execute(
            "INSERT INTO jobs (student_id, deal) VALUES (?, ?)",
            params![student_id, to_json(deal)],
        )?;
        Ok(self.connection.last_insert_rowid())
    }

    /// `step` is a [`Step`] as JSON.
    pub(crate) fn add_step(&mut self, job_id: i64, at: Millis, step: &str) -> Result<()> {
        let sql = "INSERT INTO steps (job_id, at_ms, step) VALUES (?, ?, ?)";
        Ok(self.connection.execute(sql, params![job_id, at.0 as i64, step]).map(drop)?)
    }

    pub(crate) fn set_clocks(&mut self, clocks: &[(i64, Millis)]) -> Result<()> {
        let transaction = self.connection.transaction()?;
        for (job_id, clock) in clocks {
            transaction.execute("UPDATE jobs SET clock_ms = ? WHERE id = ?", [clock.0 as i64, *job_id])?;
        }
        Ok(transaction.commit()?)
    }

    /// Gives the time, in UTC.
    pub(crate) fn finish_job(&mut self, job_id: i64, debrief: &Debrief) -> Result<String> {
        self.durably(|it| {
            it.execute("DELETE FROM steps WHERE job_id = ?", [job_id])?;
            let sql = "UPDATE jobs SET finished = datetime(), debrief = ? WHERE id = ? RETURNING finished";
            it.query_row(sql, params![to_json(debrief), job_id], |row| row.get(0))
        })
    }

    /// In order, each with its id and the time at which it was finished.
    pub(crate) fn finished_jobs(&self, student_id: i64) -> Result<Vec<(i64, String, Debrief)>> {
        let sql =
            "SELECT id, finished, debrief FROM jobs WHERE student_id = ? AND debrief NOT NULL ORDER BY id";
        self.rows(sql, [student_id], |row| Ok((row.get(0)?, row.get(1)?, from_json(row, 2)?)))
    }

    pub(crate) fn debrief(&self, job_id: i64) -> Result<Debrief> {
        Ok(self
            .connection
            .query_row("SELECT debrief FROM jobs WHERE id = ?", [job_id], |row| from_json(row, 0))?)
    }

    pub(crate) fn job_in_hand(&self, student_id: i64) -> Result<Option<JobInHand>> {
        // An earlier job that is not finished is one that could not resume.
        let sql = "SELECT id, deal, clock_ms FROM jobs
            WHERE id = (SELECT max(id) FROM jobs WHERE student_id = ?) AND debrief IS NULL";
        let read = |row: &Row| Ok((row.get(0)?, from_json(row, 1)?, millis(row, 2)?));
        let Some((id, deal, clock)) = self.connection.query_row(sql, [student_id], read).optional()? else {
            return Ok(None);
        };
        let sql = "SELECT at_ms, step FROM steps WHERE job_id = ? ORDER BY id";
        let steps = self.rows(sql, [id], |row| Ok((millis(row, 0)?, from_json(row, 1)?)))?;
        Ok(Some(JobInHand { id, deal, clock, steps }))
    }
}

/// A file that is not ours, or is too new, is left as it is.
fn connect(path: &Path) -> Result<Connection, String> {
    let explained = |cause: rusqlite::Error| match cause.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy) => "another class is using it; give this one its own --data".to_owned(),
        _ => cause.to_string(),
    };
    let mut connection = Connection::open(path).map_err(explained)?;
    let (application, version, tables) = inspect(&connection).map_err(explained)?;
    if application != APPLICATION_ID && tables > 0 {
        return Err("this is another program's database; choose another --data".to_owned());
    }
    let newest = MIGRATIONS.len();
    let due = usize::try_from(version).ok().and_then(|version| MIGRATIONS.get(version..));
    let due = due.ok_or(format!("its schema is version {version}, and this acnet reads up to {newest}"))?;
    migrate(&mut connection, due).map_err(explained)?;
    Ok(connection)
}

fn inspect(connection: &Connection) -> rusqlite::Result<(i32, i64, i64)> {
    connection.busy_timeout(Duration::from_secs(1))?;
    // Two servers would each have a car of their own for the same job.
    connection.pragma_update(None, "locking_mode", "EXCLUSIVE")?;
    let sql =
        "SELECT *, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version";
    connection.query_row(sql, [], |row| row.try_into())
}

fn migrate(connection: &mut Connection, due: &[&str]) -> rusqlite::Result<()> {
    connection
        .execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON")?;
    let transaction = connection.transaction()?;
    due.iter().try_for_each(|sql| transaction.execute_batch(sql))?;
    transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
    transaction.pragma_update(None, "user_version", MIGRATIONS.len() as i64)?;
    transaction.commit()
}
