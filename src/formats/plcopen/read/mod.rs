//! From XML to a [`Project`].

mod elements;
mod xml;

use roxmltree::Node;

use super::Outcome;
use super::model::{Initial, Pou, PouKind, ProgramInstance, Project, Schedule, Section, TypeRef, Variable};
use crate::compile::library::Dialect;
use crate::value::{Duration, Name};
use xml::Xml;

pub fn project(text: &str) -> Outcome<Project> {
    let document = xml::parse(text)?;
    let root = document.root_element();
    if root.tag() != "project" {
        return Err(format!("it is not PLCopen XML: its outermost element is <{}>, not <project>", root.tag()));
    }
    let mut project = Project {
        dialect: dialect(root),
        name: root.child("contentHeader").and_then(|header| header.name("name")).unwrap_or(Name::new("Project")),
        types: Default::default(),
        pous: Vec::new(),
        globals: Vec::new(),
        programs: Vec::new(),
    };
    // CODESYS and TwinCAT keep all of these inside `addData`, so they are looked for at any depth.
    let mut open = vec![root];
    while let Some(node) = open.pop() {
        match node.tag() {
            "pou" => project.pous.push(pou(node)?),
            "dataType" => {
                let declared = variable(node, Section::Local)?;
                project.types.insert(declared.name.clone(), declared);
            }
            "globalVars" => project.globals.extend(variables(node, Section::Global)?),
            "pouInstance" => project.programs.push(program_instance(node)?),
            _ => open.extend(node.children().rev().filter(Node::is_element)),
        }
    }
    Ok(project)
}

fn dialect(root: Node) -> Dialect {
    let product = root.child("fileHeader").and_then(|header| header.value("productName")).unwrap_or("").to_lowercase();
    let has_their_data = root.below("data").any(|data| data.value("name").is_some_and(|it| it.contains("3s-software")));
    if has_their_data || product.contains("codesys") || product.contains("twincat") {
        Dialect::Codesys
    } else {
        Dialect::Openplc
    }
}

fn name_of(node: Node) -> Outcome<Name> {
    let line = || node.document().text_pos_at(node.range().start).row;
    node.name("name").ok_or_else(|| format!("the <{}> on line {} has no name", node.tag(), line()))
}

fn pou(node: Node) -> Outcome<Pou> {
    let name = name_of(node)?;
    let kind = match node.value("pouType") {
        Some("function") => PouKind::Function,
        Some("functionBlock") => PouKind::FunctionBlock,
        _ => PouKind::Program,
    };
    let mut declared = Vec::new();
    for list in node.all("interface").flat_map(Xml::elements) {
        let section = match list.tag() {
            "inputVars" => Section::Input,
            "outputVars" => Section::Output,
            "inOutVars" => Section::InOut,
            "localVars" => Section::Local,
            "tempVars" => Section::Temporary,
            "externalVars" | "globalVars" => Section::Global,
            "returnType" => {
                declared.insert(0, Variable::new(name.clone(), Section::Output, type_in(Some(list))?));
                continue;
            }
            _ => continue,
        };
        declared.extend(variables(list, section)?);
    }
    let doc = node.child("interface").map(|interface| interface.text_in("documentation")).unwrap_or_default();
    let doc = format!("{}\n{doc}", node.text_in("documentation"));
    Ok(Pou { name, kind, doc, variables: declared, body: elements::body(node) })
}

fn variables(list: Node, section: Section) -> Outcome<Vec<Variable>> {
    let in_list = |node| {
        Ok(Variable {
            list: list.name("name").filter(|_| list.tag() == "globalVars"),
            is_constant: list.flag("constant") && section != Section::Input,
            is_retained: list.flag("retain") || list.flag("persistent"),
            ..variable(node, section)?
        })
    };
    list.all("variable").map(in_list).collect()
}

fn variable(node: Node, section: Section) -> Outcome<Variable> {
    Ok(Variable {
        initial: node.child("initialValue").and_then(initial_in),
        address: node.value("address").and_then(address),
        doc: node.text_in("documentation"),
        ..Variable::new(name_of(node)?, section, type_in(node.child("type").or(node.child("baseType")))?)
    })
}

fn address(written: &str) -> Option<String> {
    let bare = written.trim_start_matches('%').to_ascii_uppercase();
    let is_sound = bare.starts_with(|first: char| first.is_ascii_alphabetic())
        && bare.chars().all(|c| c.is_ascii_alphanumeric() || ".*".contains(c));
    is_sound.then(|| format!("%{bare}"))
}

fn type_in(holder: Option<Node>) -> Outcome<TypeRef> {
    let Some(node) = holder.and_then(|holder| holder.elements().next()) else {
        return Ok(TypeRef::Named(Name::new("none")));
    };
    Ok(match node.tag() {
        "derived" => TypeRef::Named(name_of(node)?),
        "string" => TypeRef::String(node.value("length").map(str::to_owned)),
        "array" => {
            let ends = |range: Node| ["lower", "upper"].map(|end| range.value(end).unwrap_or("").to_owned());
            TypeRef::Array(node.all("dimension").map(ends).collect(), type_in(node.child("baseType"))?.into())
        }
        "enum" => TypeRef::Enum(node.below("value").map(name_of).collect::<Outcome<_>>()?),
        "struct" => TypeRef::Struct(variables(node, Section::Local)?),
        "subrangeSigned" | "subrangeUnsigned" => type_in(node.child("baseType"))?,
        other => TypeRef::Named(Name::new(&other.to_uppercase())),
    })
}

fn initial_in(holder: Node) -> Option<Initial> {
    let node = holder.elements().next()?;
    Some(match node.tag() {
        "arrayValue" => {
            let count = |value: Node| value.value("repetitionValue").and_then(|count| count.parse().ok()).unwrap_or(1);
            Initial::Array(node.all("value").map(|value| (count(value), initial_in(value))).collect())
        }
        "structValue" => {
            let member = |value: Node| Some((value.name("member")?, initial_in(value)?));
            Initial::Struct(node.all("value").filter_map(member).collect())
        }
        _ => Initial::Simple(node.value("value")?.to_owned()),
    })
}

fn program_instance(node: Node) -> Outcome<ProgramInstance> {
    let name = name_of(node)?;
    let task = node.parent().filter(|parent| parent.tag() == "task");
    Ok(ProgramInstance {
        pou: node.name("typeName").or(node.name("type")).unwrap_or_else(|| name.clone()),
        name,
        priority: task.and_then(|task| task.value("priority")?.parse().ok()).unwrap_or(u32::MAX),
        schedule: task.map_or(Schedule::EachScan, schedule),
    })
}

fn schedule(task: Node) -> Schedule {
    if let Some(trigger) = task.value("single") {
        return Schedule::Event(trigger.to_owned());
    }
    let settings = task.below("TaskSettings").next();
    match settings.and_then(|settings| settings.value("KindOfTask")) {
        None | Some("Cyclic") => {}
        Some("Freewheeling") => return Schedule::EachScan,
        Some(kind) => return Schedule::Unsupported(format!("a task of the kind {kind:?}")),
    }
    let unit = settings.and_then(|settings| settings.value("IntervalUnit")).unwrap_or("ms");
    let Some(interval) = settings.and_then(|it| it.value("Interval")).or(task.value("interval")) else {
        return Schedule::EachScan;
    };
    // An ISO 8601 duration such as PT0.02S is an IEC one behind its prefix.
    let period = interval.trim_start_matches("PT").parse().or_else(|_| format!("{interval}{unit}").parse());
    match period {
        Ok(period) if period > Duration::ZERO => Schedule::Every(period),
        Ok(_) => Schedule::EachScan,
        Err(_) => Schedule::Unsupported(format!("the task interval {interval:?}, which is not a time")),
    }
}
