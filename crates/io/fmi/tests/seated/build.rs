//! Builds FMUs round model.c, whose value references these are.

use std::env::consts::{ARCH, DLL_SUFFIX};
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::process::Command;

use acnet_fmi::{Error, Package};
use acnet_model::NodeId;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

const COPIES: u32 = 100;
pub(crate) const TIME_MS: u32 = 200;
pub(crate) const STEPS: u32 = 201;
pub(crate) const SETS: u32 = 202;
pub(crate) const NOT_A_NUMBER: u32 = 203;
pub(crate) const NAMED: u32 = 204;

pub(crate) const MODEL: &str = "modelDescription.xml";
const TERMINALS: &str = "terminalsAndIcons/terminalsAndIcons.xml";
pub(crate) const TRIGGERED: &str = r#"causality="output" intervalVariability="triggered""#;
const SYSTEM: &str = if cfg!(target_os = "macos") { "darwin" } else { "linux" };

#[derive(Clone)]
pub(crate) struct Build {
    version: u32,
    seat: NodeId,
    defines: Vec<String>,
    variables: String,
    wires: u32,
    terminals: Option<String>,
    map: Option<String>,
    /// Replacements in the names and the texts of its entries.
    edits: Vec<(String, String)>,
}

/// For the IPDM E/R's seat.
pub(crate) fn fmi(version: u32) -> Build {
    Build {
        version,
        seat: NodeId::Ipdm,
        defines: vec![format!("FMI={version}")],
        variables: String::new(),
        wires: 0,
        terminals: None,
        map: None,
        edits: Vec::new(),
    }
}

pub(crate) fn terminal(name: &str, inside: &str) -> String {
    let members = [("Rx_Data", "a"), ("Tx_Data", "b"), ("Rx_Clock", "c"), ("Tx_Clock", "d")].map(
        |(member, variable)| {
            format!(r#"<TerminalMemberVariable memberName="{member}" variableName="{variable}"/>"#)
        },
    );
    format!(
        r#"<Terminal name="{name}" terminalKind="org.fmi-ls-bus.network-terminal">{}{inside}</Terminal>"#,
        members.concat()
    )
}

impl Build {
    pub(crate) fn seat(self, seat: NodeId) -> Build {
        Build { seat, ..self }
    }

    pub(crate) fn define(mut self, define: &str) -> Build {
        self.defines.push(define.to_owned());
        self
    }

    pub(crate) fn map(self, text: &str) -> Build {
        Build { map: Some(text.to_owned()), ..self }
    }

    pub(crate) fn edit(mut self, from: &str, to: &str) -> Build {
        self.edits.push((from.to_owned(), to.to_owned()));
        self
    }

    /// `Real` stands for `Float64` in FMI 3.
    pub(crate) fn variable(mut self, kind: &str, name: &str, reference: u32, attributes: &str) -> Build {
        let common = format!(r#"name="{name}" valueReference="{reference}" {attributes}"#);
        self.variables += &match self.version {
            2 => format!("<ScalarVariable {common}><{kind}/></ScalarVariable>\n"),
            _ => format!("<{} {common}/>\n", kind.replace("Real", "Float64")),
        };
        self
    }

    pub(crate) fn output(self, name: &str, reference: u32) -> Build {
        self.variable("Real", name, reference, r#"causality="output""#)
    }

    /// An input, and an output that copies it.
    pub(crate) fn wire(mut self, kind: &str, input: &str, output: &str) -> Build {
        let place = self.wires;
        self.wires += 1;
        let with_input = self.variable(kind, input, place, r#"causality="input""#);
        with_input.variable(kind, output, COPIES + place, r#"causality="output""#)
    }

    /// The variables' names say nothing of their roles.
    pub(crate) fn bus(self, terminals: &str, tx_clock: &str) -> Build {
        let mime =
            r#"mimeType="application/org.fmi-standard.fmi-ls-bus.can; version=&quot;1.0.0-beta.1&quot;""#;
        Build { terminals: Some(terminals.to_owned()), ..self }
            .define("BUS")
            .variable("Binary", "a", 400, &format!(r#"causality="input" clocks="402" maxSize="64" {mime}"#))
            .variable("Binary", "b", 401, &format!(r#"causality="output" clocks="403" {mime}"#))
            .variable("Clock", "c", 402, r#"causality="input" intervalVariability="triggered""#)
            .variable("Clock", "d", 403, tx_clock)
    }

    fn description(&self) -> String {
        let token = if self.version == 2 { "guid" } else { "instantiationToken" };
        format!(
            r#"<?xml version="1.0"?>
<fmiModelDescription fmiVersion="{}.0" {token}="{{token}}">
<CoSimulation modelIdentifier="model" hasEventMode="true" canHandleVariableCommunicationStepSize="true"/>
<DefaultExperiment/>
<ModelVariables>
{}</ModelVariables>
</fmiModelDescription>"#,
            self.version, self.variables
        )
    }

    fn compile(&self, folder: &Path) -> Vec<u8> {
        let library = folder.join("library");
        let mut cc = Command::new("cc");
        cc.args(["-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", "tests/seated/model.c", "-o"])
            .arg(&library);
        if cfg!(target_os = "macos") {
            cc.args(["-undefined", "dynamic_lookup"]);
        }
        assert!(cc.args(self.defines.iter().map(|it| format!("-D{it}"))).status().unwrap().success());
        fs::read(library).unwrap()
    }

    /// Its messages leave the temporary folder out.
    pub(crate) fn open(&self) -> Result<Package, String> {
        let folder = tempfile::tempdir().unwrap();
        let edited = |text: String| self.edits.iter().fold(text, |text, (from, to)| text.replace(from, to));
        let platform = if self.version == 2 { format!("{SYSTEM}64") } else { format!("{ARCH}-{SYSTEM}") };
        let mut entries = vec![
            (MODEL.to_owned(), edited(self.description()).into_bytes()),
            (format!("binaries/{platform}/model{DLL_SUFFIX}"), self.compile(folder.path())),
            ("resources/data".to_owned(), Vec::new()),
        ];
        if let Some(terminals) = &self.terminals {
            let text =
                format!("<fmiTerminalsAndIcons><Terminals>{terminals}</Terminals></fmiTerminalsAndIcons>");
            entries.push((TERMINALS.to_owned(), edited(text).into_bytes()));
        }
        let path = folder.path().join("x.fmu");
        let mut zip = ZipWriter::new(File::create(&path).unwrap());
        for (name, bytes) in entries {
            zip.start_file(edited(name), SimpleFileOptions::default()).unwrap();
            zip.write_all(&bytes).unwrap();
        }
        zip.finish().unwrap();
        if let Some(map) = &self.map {
            fs::write(folder.path().join("x.map.toml"), map).unwrap();
        }
        let short = |error: Error| error.to_string().replace(&format!("{}/", folder.path().display()), "");
        Package::open(&path, self.seat).map_err(short)
    }

    pub(crate) fn refusal(&self) -> String {
        self.open().err().expect("it should be refused")
    }

    /// Without the FMU's name.
    pub(crate) fn warnings(&self) -> Vec<String> {
        let package = self.open().unwrap();
        package.warnings().iter().map(|it| it.split_once("x.fmu: ").unwrap().1.to_owned()).collect()
    }

    pub(crate) fn seated(&self) -> crate::car::Car {
        crate::car::Car::new(&self.open().unwrap(), self.seat, "reference")
    }
}
