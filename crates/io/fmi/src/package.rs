//! An FMU's file: unpacked, read, and checked for a seat and for this machine.

use std::env::consts::{ARCH, DLL_SUFFIX};
use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use acnet_model::NodeId;
use acnet_vehicle::Vehicle;
use tempfile::TempDir;

use crate::error::listed;
use crate::native::{Binary, Python};
use crate::plan::{MODEL_FILE, TERMINALS_FILE, Version};
use crate::{Error, Fmu, Plan, Texts, Unfit, archive};

const MOST_XML_MIB: u64 = 64;
const MOST_MAP_BYTES: u64 = 1 << 20;
const SYSTEM: &str = if cfg!(target_os = "macos") { "darwin" } else { "linux" };

/// An FMU that fits a seat. Its folder is removed once it and its instances have been dropped.
pub struct Package {
    unpacked: Arc<Unpacked>,
    files: Vec<PathBuf>,
}

pub(crate) struct Unpacked {
    pub(crate) plan: Plan,
    pub(crate) binary: Binary,
    folder: TempDir,
}

impl Package {
    /// It loads no native code.
    pub fn open(path: &Path, seat: NodeId) -> Result<Package, Error> {
        let file = path.display().to_string();
        let unfit = |cause| Error::Unfit { file: file.clone(), cause };
        let folder = TempDir::with_prefix("acnet-fmu-").map_err(|cause| {
            unfit(Unfit::Unpacking { entry: "a temporary folder".to_owned(), cause: cause.to_string() })
        })?;
        archive::unpack(path, folder.path(), archive::MOST_UNPACKED_MIB).map_err(unfit)?;

        let model = read_xml(folder.path(), MODEL_FILE).and_then(|it| it.ok_or(Unfit::NoDescription));
        let terminals = read_xml(folder.path(), TERMINALS_FILE).map_err(unfit)?;
        let map_path = path.with_extension("map.toml");
        let map = map_path.exists().then(|| acnet_files::read_toml(&map_path, MOST_MAP_BYTES));
        let map = map.transpose().map_err(|cause| Error::Map(cause.to_string()))?;
        let texts = Texts {
            file: &file,
            model: &model.map_err(unfit)?,
            terminals: terminals.as_deref(),
            map_file: &map_path.to_string_lossy(),
            map: map.as_deref(),
        };
        let plan = Plan::read(&texts, seat)?;
        let binary = find_binary(folder.path(), &plan).map_err(unfit)?;
        let files = [path.to_owned()].into_iter().chain(map.map(|_| map_path)).collect();
        Ok(Package { unpacked: Arc::new(Unpacked { plan, binary, folder }), files })
    }

    /// Where it is unpacked.
    pub fn folder(&self) -> &Path {
        self.unpacked.folder.path()
    }

    /// The FMU, and its map file if it has one.
    pub fn inputs(&self) -> Vec<PathBuf> {
        self.files.clone()
    }

    /// What may be a mistake. Each names the FMU.
    pub fn warnings(&self) -> &[String] {
        self.unpacked.plan.warnings()
    }

    /// A node that is powered on at time zero. Instances that run at once in one process share the FMU's globals.
    pub fn instance(&self, vehicle: &Vehicle) -> Fmu {
        Fmu::new(Arc::clone(&self.unpacked), vehicle)
    }
}

/// `None` if the FMU lacks that file.
fn read_xml(folder: &Path, file: &'static str) -> Result<Option<String>, Unfit> {
    let (most_bytes, mut bytes) = (MOST_XML_MIB << 20, Vec::new());
    match File::open(folder.join(file)).and_then(|it| it.take(most_bytes + 1).read_to_end(&mut bytes)) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(Unfit::Xml { file, cause: cause.to_string() }),
        Ok(size) if size as u64 > most_bytes => {
            Err(Unfit::Xml { file, cause: format!("it is over the limit of {MOST_XML_MIB} MiB") })
        }
        // Some exporters write their descriptions and units in Latin-1.
        Ok(_) => Ok(Some(String::from_utf8_lossy(&bytes).into_owned())),
    }
}

fn find_binary(folder: &Path, plan: &Plan) -> Result<Binary, Unfit> {
    // FMI 2 has no name for Arm, so its exporters borrow FMI 3's.
    let (by_width, by_processor) = (format!("{SYSTEM}{}", usize::BITS), format!("{ARCH}-{SYSTEM}"));
    let platforms = match plan.model.version {
        Version::Fmi2 => [&by_processor, &by_width],
        Version::Fmi3 => [&by_width, &by_processor],
    };
    let [borrowed, standard] =
        platforms.map(|it| format!("binaries/{it}/{}{DLL_SUFFIX}", plan.model.identifier));
    let Some(library) = [&borrowed, &standard].into_iter().map(|it| folder.join(it)).find(|it| it.is_file())
    else {
        return Err(Unfit::NoBinary { wanted: standard, found: binaries_in(folder) });
    };
    let resources = folder.join("resources");
    let is_pythonfmu = resources.join("slavemodule.txt").is_file();
    let python = is_pythonfmu.then(Python::find).transpose().map_err(Unfit::NoPython)?;
    Ok(Binary { library, resources, python })
}

fn binaries_in(folder: &Path) -> String {
    let entries = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path());
    let files = entries(folder.join("binaries")).flat_map(entries);
    let mut names: Vec<_> =
        files.filter_map(|it| Some(it.strip_prefix(folder).ok()?.display().to_string())).collect();
    names.sort();
    if names.is_empty() && folder.join("sources").is_dir() {
        return "only sources, which `fmpy compile` can build".to_owned();
    }
    listed(names.iter().map(String::as_str))
}
