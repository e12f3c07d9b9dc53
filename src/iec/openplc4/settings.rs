//! `project.json`: the types, the globals and the tasks.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::Value;

use super::{json, span_of};
use crate::iec::problem::{Checked, Problem};
use crate::iec::project::{ProgramInstance, Project, Section, Trigger, TypeRef, Variable};
use crate::iec::st;
use crate::source::{Code, FileId, Span};
use crate::value::{Duration, Name};

#[derive(Deserialize)]
struct File<'a> {
    meta: Meta,
    #[serde(borrow)]
    data: Data<'a>,
}

#[derive(Deserialize)]
struct Meta {
    name: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Data<'a> {
    #[serde(borrow, default)]
    data_types: Vec<Declared<'a>>,
    /// The first versions of the editor kept them here.
    #[serde(default)]
    pous: Vec<serde::de::IgnoredAny>,
    configuration: Configuration<'a>,
}

#[derive(Deserialize)]
struct Configuration<'a> {
    #[serde(borrow)]
    resource: Resource<'a>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Resource<'a> {
    tasks: Vec<Task>,
    #[serde(borrow)]
    instances: Vec<Instance<'a>>,
    global_variables: Vec<Declared<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Task {
    name: String,
    triggering: String,
    interval: String,
    priority: u32,
}

#[derive(Deserialize)]
struct Instance<'a> {
    #[serde(borrow)]
    name: Cow<'a, str>,
    task: String,
    program: String,
}

/// A type, a field of one, or a global.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Declared<'a> {
    #[serde(borrow)]
    name: Cow<'a, str>,
    #[serde(rename = "type")]
    ty: Option<TypeName>,
    derivation: String,
    #[serde(flatten)]
    array: Array,
    values: Vec<Variant>,
    variable: Vec<Declared<'a>>,
    location: Option<String>,
    /// A text, or for a field `{"simpleValue": {"value": text}}`.
    initial_value: Value,
    documentation: Option<String>,
}

#[derive(Deserialize)]
struct TypeName {
    value: String,
    data: Option<Box<Array>>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Array {
    base_type: Option<TypeName>,
    dimensions: Vec<Dimension>,
}

#[derive(Deserialize)]
struct Dimension {
    dimension: String,
}

#[derive(Deserialize)]
struct Variant {
    description: String,
}

pub fn read(file: FileId, text: &str, project: &mut Project) -> Checked<()> {
    let File { meta, data } = json(file, text, 0)?;
    if !data.pous.is_empty() {
        let problem = Problem::unsupported("the format of OpenPLC Editor 4.0, which keeps all POUs in project.json");
        return Err(problem
            .hint("open it in a newer editor and save it, or export it as PLCopen XML")
            .at(Span::new(file, 0..0)));
    }
    let (resource, span) = (data.configuration.resource, |piece: &str| span_of(file, text, piece));
    project.name = Name::new(&meta.name.replace(|it: char| !it.is_alphanumeric(), "_"));
    project.configuration = Some((Name::new("Config0"), Span::new(file, 0..0)));
    project
        .types
        .extend(data.data_types.iter().map(|it| it.variable(Section::Local, &span)).map(|it| (it.name.clone(), it)));
    project.globals.extend(resource.global_variables.iter().map(|it| it.variable(Section::Global, &span)));
    for Instance { name, task, program } in &resource.instances {
        let (task, span) = (resource.tasks.iter().find(|it| it.name.eq_ignore_ascii_case(task)), span(name));
        let trigger = task
            .map_or(Ok(Trigger::EachScan), Task::trigger)
            .unwrap_or_else(|problem| Trigger::Faulty(problem.at(span)));
        let (name, pou, priority) = (Name::new(name), Name::new(program), task.map_or(u32::MAX, |it| it.priority));
        project.programs.push(ProgramInstance { name, pou, priority, trigger, wires: Vec::new(), span });
    }
    Ok(())
}

impl Task {
    fn trigger(&self) -> Checked<Trigger> {
        match self.interval.trim().parse::<Duration>() {
            _ if self.triggering.eq_ignore_ascii_case("Interrupt") => {
                Err(Problem::unsupported("a task that an interrupt starts"))
            }
            Ok(period) if period > Duration::ZERO => Ok(Trigger::Every(period)),
            Err(_) if !self.interval.trim().is_empty() => {
                Err(Problem::new(Code::BadDeclaration, format!("the task interval {:?} is not a time", self.interval))
                    .hint("write it like T#100ms"))
            }
            _ => Ok(Trigger::EachScan),
        }
    }
}

impl Declared<'_> {
    fn variable(&self, section: Section, span_of: &dyn Fn(&str) -> Span) -> Variable {
        let ty = match (self.derivation.as_str(), &self.ty) {
            ("enumerated", _) => {
                TypeRef::Enum(self.values.iter().map(|it| (Name::new(it.description.trim()), None)).collect())
            }
            ("structure", _) => {
                TypeRef::Struct(self.variable.iter().map(|field| field.variable(Section::Local, span_of)).collect())
            }
            (_, Some(ty)) => ty.resolved(),
            _ => self.array.resolved(),
        };
        let initial = match self.initial_value.pointer("/simpleValue/value").unwrap_or(&self.initial_value) {
            Value::Null => String::new(),
            Value::String(text) => text.trim().to_owned(),
            other => other.to_string(),
        };
        Variable {
            initial: (!initial.is_empty()).then(|| st::initial(&initial)),
            address: self.location.as_ref().map(|it| it.trim().to_ascii_uppercase()).filter(|it| it.starts_with('%')),
            doc: self.documentation.clone().unwrap_or_default(),
            ..Variable::new(Name::new(&self.name), section, ty, span_of(&self.name))
        }
    }
}

impl TypeName {
    fn resolved(&self) -> TypeRef {
        match &self.data {
            Some(array) => array.resolved(),
            None if self.value.eq_ignore_ascii_case("STRING") => TypeRef::String(None),
            None => TypeRef::Named(Name::new(&self.value)),
        }
    }
}

impl Array {
    fn resolved(&self) -> TypeRef {
        let range = |it: &Dimension| {
            it.dimension.split_once("..").map(|(first, last)| [first, last].map(|end| end.trim().to_owned()))
        };
        match (
            self.dimensions.iter().map(range).collect::<Option<Vec<_>>>().filter(|it| !it.is_empty()),
            &self.base_type,
        ) {
            (Some(ranges), Some(element)) => TypeRef::Array(ranges, element.resolved().into()),
            _ => TypeRef::Faulty(Problem::new(
                Code::BadDeclaration,
                "it has no type, or an array's range is not like 0..9",
            )),
        }
    }
}
