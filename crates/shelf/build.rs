//! Builds `scenarios/` in. It is a crate of its own, so that a changed scenario rebuilds no other library.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let root = Path::new("../../scenarios").canonicalize()?;
    println!("cargo::rerun-if-changed={}", root.display());
    let mut files = Vec::new();
    walk(&root, &mut files)?;
    files.sort();
    let entry = |file: &PathBuf| {
        format!("({:?}, include_str!({file:?})),\n", file.strip_prefix(&root).unwrap_or(file))
    };
    let entries: String = files.iter().map(entry).collect();
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out.join("scenarios.rs"), format!("&[\n{entries}]"))
}

fn walk(folder: &Path, files: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        if path.is_dir() {
            walk(&path, files)?;
        } else if !is_hidden && path.extension().is_some_and(|it| it == "toml" || it == "csv") {
            files.push(path);
        }
    }
    Ok(())
}
