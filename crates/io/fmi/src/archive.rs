//! Unpacking an FMU, within limits and within its folder.

use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use zip::ZipArchive;

use crate::Unfit;

const MOST_ENTRIES: usize = 20_000;
pub(crate) const MOST_UNPACKED_MIB: u64 = 1024;
const MOST_PATH_LEVELS: usize = 32;

pub(crate) fn unpack(path: &Path, folder: &Path, most_mib: u64) -> Result<(), Unfit> {
    // Opening a pipe would wait for ever.
    if !fs::metadata(path).map_err(Unfit::Unreadable)?.is_file() {
        return Err(Unfit::NotZip("it is no ordinary file".to_owned()));
    }
    let file = BufReader::new(File::open(path).map_err(Unfit::Unreadable)?);
    let mut archive = ZipArchive::new(file).map_err(|cause| Unfit::NotZip(cause.to_string()))?;
    if archive.len() > MOST_ENTRIES {
        return Err(Unfit::TooManyEntries(MOST_ENTRIES));
    }
    let mut bytes_left = most_mib << 20;
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index).map_err(|cause| Unfit::Unpacking {
            entry: format!("entry {}", index + 1),
            cause: cause.to_string(),
        })?;
        // Some tools on Windows write its own separator.
        let name = String::from_utf8_lossy(entry.name_raw()).replace('\\', "/");
        let refuse = |cause: &str| Unfit::Unpacking { entry: name.clone(), cause: cause.to_owned() };
        if entry.is_symlink() {
            return Err(refuse("it is a link"));
        }
        let target = folder.join(inner_path(&name).map_err(refuse)?);
        let is_program = entry.unix_mode().is_some_and(|mode| mode & 0o100 != 0);
        let written = if name.ends_with('/') {
            fs::create_dir_all(&target).map(|()| 0)
        } else {
            // The sizes in a zip file's headers may lie, so count what comes out.
            write(&target, is_program, (&mut entry).take(bytes_left + 1))
        };
        let written = written.map_err(|cause| refuse(&cause.to_string()))?;
        bytes_left = bytes_left.checked_sub(written).ok_or(Unfit::TooLarge(most_mib))?;
    }
    Ok(())
}

fn inner_path(name: &str) -> Result<PathBuf, &'static str> {
    if name.starts_with('/') || name.get(1..3) == Some(":/") {
        Err("its path is absolute")
    } else if name.split('/').any(|level| level == "..") {
        Err("its path has `..`")
    } else if name.split('/').count() > MOST_PATH_LEVELS {
        Err("its folders are nested too deep")
    } else {
        Ok(name.into())
    }
}

fn write(target: &Path, is_program: bool, mut content: impl Read) -> io::Result<u64> {
    target.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mode = if is_program { 0o700 } else { 0o600 };
    io::copy(&mut content, &mut File::options().write(true).create_new(true).mode(mode).open(target)?)
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use zip::ZipWriter;
    use zip::write::SimpleFileOptions;

    use super::*;

    #[test]
    fn the_limit_is_on_all_entries_together() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("zeros.fmu");
        let mut zip = ZipWriter::new(File::create(&path).unwrap());
        for name in ["a", "b"] {
            zip.start_file(name, SimpleFileOptions::default()).unwrap();
            zip.write_all(&vec![0; 1 << 20]).unwrap();
        }
        zip.finish().unwrap();
        assert!(unpack(&path, &folder.path().join("roomy"), 2).is_ok());
        assert!(matches!(unpack(&path, &folder.path().join("tight"), 1), Err(Unfit::TooLarge(1))));
        assert_eq!(fs::metadata(folder.path().join("tight/b")).unwrap().len(), 1);
    }
}
