//! Reading the files that users name: bounded UTF-8 text, and vehicles.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use acnet_vehicle::{MAX_FILE_BYTES, Vehicle};

/// Why a file cannot be used. It names the file.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct FileError(String);

/// A UTF-8 file of at most `max_bytes`, without its byte order mark.
pub fn read_text(path: &Path, max_bytes: u64) -> Result<String, FileError> {
    let (name, mut bytes) = (path.display(), Vec::new());
    File::open(path)
        .and_then(|file| file.take(max_bytes + 1).read_to_end(&mut bytes))
        .map_err(|cause| FileError(format!("cannot read {name}: {cause}")))?;
    if bytes.len() as u64 > max_bytes {
        return Err(FileError(format!("{name} is over the limit of {} KiB", max_bytes / 1024)));
    }
    // UTF-16 without a byte order mark would pass for UTF-8, but for its zero bytes.
    let text =
        bytes.utf8_chunks().next().and_then(|chunk| chunk.valid().split('\0').next()).unwrap_or_default();
    if text.len() < bytes.len() {
        let line = 1 + text.matches('\n').count();
        return Err(FileError(format!("{name}:{line}: this is not UTF-8 text; save it as UTF-8")));
    }
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

/// The file that `id_or_path` names, taken from `folder`; `None` if it is meant as a built-in vehicle's id.
pub fn vehicle_path(id_or_path: &str, folder: &Path) -> Option<PathBuf> {
    let is_builtin = Vehicle::builtin_ids().any(|id| id.eq_ignore_ascii_case(id_or_path));
    Some(folder.join(id_or_path))
        .filter(|path| !is_builtin && (id_or_path.contains(['/', '.']) || path.is_file()))
}

/// A built-in vehicle by its id, or a vehicle file by its path from `folder`.
pub fn load_vehicle(id_or_path: &str, folder: &Path) -> Result<Vehicle, FileError> {
    let vehicle = match vehicle_path(id_or_path, folder) {
        Some(path) => Vehicle::parse(&path.to_string_lossy(), &read_text(&path, MAX_FILE_BYTES)?),
        None => Vehicle::builtin(id_or_path),
    };
    vehicle.map_err(|cause| FileError(cause.to_string()))
}
