//! From what a user names to scenarios: files, folders, and the scenarios that are built in.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use acnet_catalog::Dbcs;
use acnet_model::{NodeId, Refusal};
use acnet_scenario::{Check, Error, Scenario};
use acnet_text::did_you_mean;

use crate::Reader;

/// Files that are built into a program.
#[derive(Debug, Clone, Copy)]
pub struct Shelf {
    /// Each one's path within `scenarios/`, and its text.
    files: &'static [(&'static str, &'static str)],
    /// For every scenario that it finds, on the disk too.
    chosen_dbcs: Option<&'static Dbcs>,
}

/// Reads every `.toml` file in a folder and below it, in order of path.
pub fn load_folder(folder: impl AsRef<Path>) -> Result<Vec<Scenario>, Error> {
    load_all_in(folder.as_ref(), None)
}

fn load_all_in(folder: &Path, dbcs: Option<&'static Dbcs>) -> Result<Vec<Scenario>, Error> {
    let mut paths = Vec::new();
    walk(folder, &mut HashSet::new(), &mut paths)?;
    if paths.is_empty() {
        return Err(Error::Input(format!("{} holds no scenario (*.toml)", folder.display())));
    }
    paths.sort();
    let results: Vec<_> = paths.iter().map(|path| load(path, None, dbcs)).collect();
    // A vehicle file may lie beside the scenarios that name it.
    let named = results.iter().flatten().flat_map(|scenario| &scenario.inputs()[1..]);
    let named: HashSet<_> = named.flat_map(fs::canonicalize).collect();
    let is_scenario = |path: &Path| !path.canonicalize().is_ok_and(|path| named.contains(&path));
    Error::gather(paths.iter().zip(results).filter(|(path, _)| is_scenario(path)).map(|(_, it)| it))
}

fn load(path: &Path, shelf: Option<Shelf>, dbcs: Option<&'static Dbcs>) -> Result<Scenario, Error> {
    let mut reader = Reader::of(shelf, dbcs);
    let text = reader.scenario(path)?;
    // A built-in scenario goes by a name with no extension, so it is never taken for a file.
    let source = if shelf.is_some() { path.with_extension("") } else { path.to_owned() };
    Scenario::parse(&source.to_string_lossy(), &text, &mut reader)
}

fn is_toml(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

/// Hidden entries, such as an editor's, are left out. Links are followed, to each folder once.
fn walk(folder: &Path, visited: &mut HashSet<PathBuf>, found: &mut Vec<PathBuf>) -> Result<(), Error> {
    let unreadable = |path: &Path, cause| Error::Input(format!("cannot read {}: {cause}", path.display()));
    if !visited.insert(folder.canonicalize().map_err(|cause| unreadable(folder, cause))?) {
        return Ok(());
    }
    let entries = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = entries.map_err(|cause: io::Error| unreadable(folder, cause))?;
    paths.retain(|path| !path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".")));
    paths.sort_by_key(|path| (path.is_symlink(), path.clone()));
    for path in paths {
        // A link that leads nowhere may have been a folder of scenarios.
        if path.metadata().map_err(|cause| unreadable(&path, cause))?.is_dir() {
            walk(&path, visited, found)?;
        } else if is_toml(&path) {
            found.push(path);
        }
    }
    Ok(())
}

impl Shelf {
    pub const fn of(files: &'static [(&'static str, &'static str)]) -> Shelf {
        Shelf { files, chosen_dbcs: None }
    }

    pub fn with_dbcs(self, chosen: &'static Dbcs) -> Shelf {
        Shelf { chosen_dbcs: Some(chosen), ..self }
    }

    fn load(self, path: &Path) -> Result<Scenario, Error> {
        load(path, Some(self), self.chosen_dbcs)
    }

    /// Every scenario on the shelf.
    pub fn all(self) -> Result<Vec<Scenario>, Error> {
        Error::gather(self.scenarios().map(|path| self.load(path)))
    }

    /// Each scenario once, however often it is named. With no name, all that are on the shelf.
    pub fn find_each(self, names: &[PathBuf]) -> Result<Vec<Scenario>, Error> {
        if names.is_empty() {
            return self.all();
        }
        let mut scenarios = Error::gather(names.iter().map(|name| self.find(name)))?.concat();
        let mut seen = HashSet::new();
        scenarios.retain(|scenario| seen.insert(scenario.source().to_owned()));
        Ok(scenarios)
    }

    /// The scenarios of a check. It refuses what would be wrong on any car, so it comes before a network is claimed.
    pub fn find_for_check<E: From<Error> + From<Refusal>>(
        self,
        seat: Option<NodeId>,
        names: &[PathBuf],
        skip: &[String],
    ) -> Result<Vec<Scenario>, E> {
        if seat == Some(NodeId::Plant) {
            return Err(Error::Input("only an ECU's seat can be checked, not the plant's".to_owned()).into());
        }
        let scenarios = self.find_each(names)?;
        // A rule of the shelf's may be skipped even if those scenarios lack it.
        let others = if names.is_empty() || skip.is_empty() { Vec::new() } else { self.all()? };
        Check { skip, ..Check::default() }.check_skips(&[&scenarios[..], &others].concat())?;
        Ok(scenarios)
    }

    /// The scenario of a sweep or a hunt.
    pub fn find_one(self, name: &Path) -> Result<Scenario, Error> {
        let several = |_| {
            Error::Input(format!(
                "a sweep or a hunt takes one scenario, and {} names several",
                name.display()
            ))
        };
        <[_; 1]>::try_from(self.find(name)?).map(|[scenario]| scenario).map_err(several)
    }

    /// The same, but a ready hunt's name wins over the disk, where `ipdm` is likely to be the user's program.
    pub fn find_hunt(self, name: &Path) -> Result<Scenario, Error> {
        let is_named = |path: &&Path| path.with_extension("").strip_prefix("hunts") == Ok(name);
        self.scenarios().find(is_named).map_or_else(|| self.find_one(name), |path| self.load(path))
    }

    /// The file or folder of that name on disk, or failing that on the shelf.
    pub fn find(self, name: &Path) -> Result<Vec<Scenario>, Error> {
        if name.is_dir() {
            return load_all_in(name, self.chosen_dbcs);
        }
        if name.exists() {
            return Ok(vec![load(name, None, self.chosen_dbcs)?]);
        }
        let typed = name.to_string_lossy().to_lowercase();
        let wanted = Path::new(&typed).strip_prefix("scenarios").unwrap_or(Path::new(&typed));
        let name_of = |path: &Path| PathBuf::from(path.with_extension("").to_string_lossy().to_lowercase());
        let mut paths: Vec<_> = self.scenarios().filter(|it| name_of(it).starts_with(wanted)).collect();
        if paths.is_empty() {
            paths.extend(self.scenarios().filter(|path| name_of(path).ends_with(wanted)));
        }
        if paths.is_empty() || typed.is_empty() {
            return Err(self.not_found(name));
        }
        Error::gather(paths.into_iter().map(|path| self.load(path)))
    }

    fn scenarios(self) -> impl Iterator<Item = &'static Path> {
        self.files.iter().map(|(path, _)| Path::new(path)).filter(|path| is_toml(path))
    }

    fn not_found(self, name: &Path) -> Error {
        let folder = name.parent().unwrap_or(name);
        let entries = fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
        let on_disk =
            entries.map(|entry| folder.join(entry.file_name())).filter(|it| is_toml(it) || it.is_dir());
        let built_in = self.scenarios().flat_map(|path| {
            let stem = path.file_stem().map(PathBuf::from);
            path.ancestors().map(|path| path.with_extension("")).chain(stem)
        });
        let known: Vec<_> = on_disk.chain(built_in).map(|path| path.to_string_lossy().into_owned()).collect();
        let name = name.to_string_lossy();
        let hint = did_you_mean(&name, known.iter().map(String::as_str).filter(|it| !it.is_empty()));
        Error::Input(format!("there is no file, folder or built-in scenario `{name}`{hint}"))
    }

    pub(crate) fn read(self, path: &Path) -> Result<&'static str, Error> {
        let mut plain = PathBuf::new();
        for part in path.components() {
            match part {
                Component::ParentDir => drop(plain.pop()),
                Component::CurDir => {}
                part => plain.push(part),
            }
        }
        let found = self.files.iter().find(|(known, _)| Path::new(known) == plain);
        found
            .map(|(_, text)| *text)
            .ok_or_else(|| Error::Input(format!("{} is not built in", path.display())))
    }
}
