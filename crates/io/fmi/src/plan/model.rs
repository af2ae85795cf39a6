//! What acnet needs of modelDescription.xml, in FMI 2 and 3.

use std::collections::HashMap;

use roxmltree::Node;

use super::xml::{self, children, is_true};
use crate::Unfit;
use crate::native::Scalar;

pub(crate) const MODEL_FILE: &str = "modelDescription.xml";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Version {
    Fmi2,
    Fmi3,
}

#[derive(Debug)]
pub(crate) struct Model {
    pub(crate) version: Version,
    /// The name of its binary.
    pub(crate) identifier: String,
    pub(crate) token: String,
    pub(crate) step_s: Option<f64>,
    pub(crate) has_event_mode: bool,
    pub(crate) takes_any_step: bool,
    pub(crate) variables: Vec<Variable>,
}

#[derive(Debug)]
pub(crate) struct Variable {
    pub(crate) name: String,
    pub(crate) reference: u32,
    pub(crate) causality: Causality,
    pub(crate) kind: Kind,
    pub(crate) start: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Causality {
    Input,
    Output,
    Parameter,
    Other,
}

#[derive(Debug)]
pub(crate) enum Kind {
    Scalar(Scalar),
    Text,
    Binary {
        mime_type: String,
        most_bytes: usize,
    },
    Clock {
        variability: String,
        interval_s: Option<f64>,
        shift_s: f64,
    },
    /// An array, a number that a clock governs, or a type of a later standard.
    Other,
}

impl Model {
    pub(super) fn parse(text: &str) -> Result<Model, Unfit> {
        let invalid = |cause: String| Unfit::Xml { file: MODEL_FILE, cause };
        let document = xml::parse(text).map_err(invalid)?;
        let root = document.root_element();
        let version = required(root, "fmiVersion").map_err(invalid)?;
        let (version, token) = match version.trim().split('.').next() {
            Some("2") => (Version::Fmi2, "guid"),
            Some("3") => (Version::Fmi3, "instantiationToken"),
            _ => return Err(Unfit::Version(version.to_owned())),
        };
        let child = |tag| children(root, tag).next();
        let Some(interface) = child("CoSimulation") else {
            return Err(match (child("ModelExchange"), child("ScheduledExecution")) {
                (Some(_), _) => Unfit::NotCoSimulation("model exchange"),
                (_, Some(_)) => Unfit::NotCoSimulation("scheduled execution"),
                _ => invalid("it has no <CoSimulation>".to_owned()),
            });
        };
        let identifier = required(interface, "modelIdentifier").map_err(invalid)?;
        if identifier.contains('/') {
            return Err(invalid(format!("its modelIdentifier `{identifier}` is a path")));
        }
        let members = |tag| child(tag).into_iter().flat_map(|it| it.children()).filter(Node::is_element);
        let types = members("TypeDefinitions").filter_map(|it| Some((it.attribute("name")?, it))).collect();
        let variables = members("ModelVariables").map(|it| Variable::parse(it, version, &types));
        let steps = [
            child("DefaultExperiment").and_then(|it| it.attribute("stepSize")),
            interface.attribute("fixedInternalStepSize"),
        ];
        Ok(Model {
            version,
            identifier: identifier.to_owned(),
            token: root.attribute(token).unwrap_or_default().to_owned(),
            step_s: steps.into_iter().filter_map(number).find(|&step_s| step_s > 0.0),
            has_event_mode: is_true(interface.attribute("hasEventMode")),
            takes_any_step: is_true(interface.attribute("canHandleVariableCommunicationStepSize")),
            variables: variables.collect::<Result<_, _>>().map_err(invalid)?,
        })
    }

    pub(crate) fn variable(&self, name: &str) -> Option<&Variable> {
        self.variables.iter().find(|it| it.name == name)
    }

    /// Its inputs and outputs, but for those of bus terminals.
    pub(super) fn ports(&self) -> impl Iterator<Item = &Variable> {
        self.variables.iter().filter(|it| {
            matches!(it.causality, Causality::Input | Causality::Output)
                && !matches!(it.kind, Kind::Binary { .. } | Kind::Clock { .. })
        })
    }
}

impl Variable {
    fn parse(element: Node, version: Version, types: &HashMap<&str, Node>) -> Result<Variable, String> {
        let name = required(element, "name")?;
        let reference = required(element, "valueReference")?;
        // FMI 2 gives the type as a child of the variable, and FMI 3 as its tag.
        let typed = match version {
            Version::Fmi2 => element.first_element_child().unwrap_or(element),
            Version::Fmi3 => element,
        };
        Ok(Variable {
            name: name.to_owned(),
            reference: (reference.trim().parse())
                .map_err(|_| format!("the valueReference of `{name}` is `{reference}`, and no number"))?,
            causality: match element.attribute("causality") {
                Some("input") => Causality::Input,
                Some("output") => Causality::Output,
                Some("parameter") => Causality::Parameter,
                _ => Causality::Other,
            },
            kind: Kind::parse(typed, version, types),
            start: typed.attribute("start").map(str::to_owned),
        })
    }
}

impl Kind {
    fn parse(element: Node, version: Version, types: &HashMap<&str, Node>) -> Kind {
        let declared = element.attribute("declaredType").and_then(|name| types.get(name));
        let attribute = |name| element.attribute(name).or_else(|| declared?.attribute(name));
        let is_clocked = element.attribute("clocks").is_some_and(|it| !it.trim().is_empty());
        match element.tag_name().name() {
            // The standard's own demo makes its buffer an array of one.
            _ if children(element, "Dimension").any(|it| it.attribute("start") != Some("1")) => Kind::Other,
            "Binary" => Kind::Binary {
                mime_type: attribute("mimeType").unwrap_or_default().to_owned(),
                most_bytes: attribute("maxSize").and_then(|it| it.trim().parse().ok()).unwrap_or(usize::MAX),
            },
            "Clock" => Kind::Clock {
                variability: attribute("intervalVariability").unwrap_or("triggered").to_owned(),
                interval_s: number(attribute("intervalDecimal")),
                shift_s: number(attribute("shiftDecimal")).unwrap_or_default(),
            },
            _ if is_clocked => Kind::Other,
            "String" => Kind::Text,
            tag => Scalar::of_tag(tag, version).map_or(Kind::Other, Kind::Scalar),
        }
    }
}

fn required<'a>(element: Node<'a, '_>, name: &str) -> Result<&'a str, String> {
    element.attribute(name).ok_or_else(|| {
        let line = element.document().text_pos_at(element.range().start).row;
        format!("<{}> in line {line} has no {name}", element.tag_name().name())
    })
}

fn number(attribute: Option<&str>) -> Option<f64> {
    attribute?.trim().parse().ok()
}
