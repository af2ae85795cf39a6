//! Reading the files that users name: bounded text, and vehicles.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use acnet_vehicle::{MAX_FILE_BYTES, Vehicle, VehicleFiles};
use encoding_rs::{UTF_8, WINDOWS_1252};
use toml_parser::lexer::TokenKind;

/// Far more than any real file, and far less than overflows a parser's stack.
const MAX_TOML_DEPTH: usize = 32;

/// Why a file cannot be used. It names the file.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct FileError(String);

fn read_bytes(path: &Path, max_bytes: u64) -> Result<Vec<u8>, FileError> {
    let (name, mut bytes) = (path.display(), Vec::new());
    File::open(path)
        .and_then(|file| file.take(max_bytes + 1).read_to_end(&mut bytes))
        .map_err(|cause| FileError(format!("cannot read {name}: {cause}")))?;
    if bytes.len() as u64 > max_bytes {
        return Err(FileError(format!("{name} is over the limit of {} KiB", max_bytes / 1024)));
    }
    Ok(bytes)
}

/// Text as spreadsheets and other Windows programs save it: what its byte order mark says, UTF-8, or Windows-1252.
pub fn decode(bytes: &[u8]) -> String {
    let unmarked = if str::from_utf8(bytes).is_ok() { UTF_8 } else { WINDOWS_1252 };
    unmarked.decode(bytes).0.into_owned()
}

/// A file of at most `max_bytes` that another program has written, by [`decode`].
pub fn read_foreign_text(path: &Path, max_bytes: u64) -> Result<String, FileError> {
    let text = decode(&read_bytes(path, max_bytes)?);
    // A workbook has zero bytes, and so has UTF-16 without a byte order mark.
    match text.contains('\0') {
        true => Err(FileError(format!(
            "{}: this is not plain text; save it as UTF-8 text or CSV",
            path.display()
        ))),
        false => Ok(text),
    }
}

/// A UTF-8 file of at most `max_bytes`, without its byte order mark.
pub fn read_text(path: &Path, max_bytes: u64) -> Result<String, FileError> {
    let (name, bytes) = (path.display(), read_bytes(path, max_bytes)?);
    // UTF-16 without a byte order mark would pass for UTF-8, but for its zero bytes.
    let text =
        bytes.utf8_chunks().next().and_then(|chunk| chunk.valid().split('\0').next()).unwrap_or_default();
    if text.len() < bytes.len() {
        let line = 1 + text.matches('\n').count();
        return Err(FileError(format!("{name}:{line}: this is not UTF-8 text; save it as UTF-8")));
    }
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

/// As [`read_text`], for TOML that is then safe to parse.
pub fn read_toml(path: &Path, max_bytes: u64) -> Result<String, FileError> {
    let text = read_text(path, max_bytes)?;
    // Each bracket, and each dot of a key, is a level.
    let (mut outer_depths, mut depth) = (Vec::new(), 0);
    for token in toml_parser::Source::new(&text).lex() {
        match token.kind() {
            TokenKind::Dot => depth += 1,
            TokenKind::LeftCurlyBracket | TokenKind::LeftSquareBracket => {
                depth += 1;
                outer_depths.push(depth);
            }
            TokenKind::RightCurlyBracket | TokenKind::RightSquareBracket => drop(outer_depths.pop()),
            TokenKind::Comma | TokenKind::Newline => depth = outer_depths.last().copied().unwrap_or(0),
            _ => {}
        }
        if depth > MAX_TOML_DEPTH {
            let (name, line) = (path.display(), 1 + text[..token.span().start()].matches('\n').count());
            return Err(FileError(format!(
                "{name}:{line}: tables and lists are nested past the limit of {MAX_TOML_DEPTH} levels"
            )));
        }
    }
    Ok(text)
}

/// The file that `id_or_path` names, taken from `folder`; `None` if it is meant as a built-in vehicle's id.
pub fn vehicle_path(id_or_path: &str, folder: &Path) -> Option<PathBuf> {
    let is_builtin = Vehicle::builtin_ids().any(|id| id.eq_ignore_ascii_case(id_or_path));
    Some(folder.join(id_or_path))
        .filter(|path| !is_builtin && (id_or_path.contains(['/', '.']) || path.is_file()))
}

/// A built-in vehicle by its id, or a vehicle file by its path from `folder`.
pub fn load_vehicle(id_or_path: &str, folder: &Path) -> Result<Vehicle, FileError> {
    Vehicle::load(id_or_path, folder, &Disk).map_err(|cause| FileError(cause.to_string()))
}

struct Disk;

impl VehicleFiles for Disk {
    fn path_of(&self, id_or_path: &str, folder: &Path) -> Option<PathBuf> {
        vehicle_path(id_or_path, folder)
    }

    fn read(&self, path: &Path) -> Result<String, String> {
        read_toml(path, MAX_FILE_BYTES).map_err(|cause| cause.to_string())
    }

    fn is_same(&self, one: &Path, other: &Path) -> bool {
        matches!((one.canonicalize(), other.canonicalize()), (Ok(one), Ok(other)) if one == other)
    }
}
