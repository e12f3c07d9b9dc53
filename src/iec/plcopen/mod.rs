//! From PLCopen XML to a [`Project`].

mod chart;
mod declarations;
mod elements;
mod text;

use roxmltree::Node;

use super::dialect::Rules;
use super::problem::{Checked, Problem};
use super::project::{Pou, PouBody, PouKind, ProgramInstance, Project, Section, Trigger, Variable};
use super::xml::{self, Xml, name_of};
use crate::source::Dialect;
use crate::source::{Code, FileId};
use crate::value::{Duration, Name, NameMap};
use declarations::{type_in, variable, variables};

pub fn read(file: FileId, text: &str, stated: Option<Dialect>) -> Checked<Project> {
    let document = xml::parse(file, text)?;
    let root = document.root_element();
    if root.tag() != "project" {
        let message = format!("this is not PLCopen XML: its outermost element is <{}>, not <project>", root.tag());
        return Err(Problem::new(Code::BadXml, message).at(root.span(file)));
    }
    let product = root.child("fileHeader").and_then(|header| header.value("productName")).unwrap_or("").to_lowercase();
    let name = root.child("contentHeader").and_then(|header| header.name("name")).unwrap_or(Name::new("Project"));
    let mut project =
        Project { counts_bytes: product.contains("twincat"), ..Project::new(name, dialect(root, &product), stated) };
    // CODESYS and TwinCAT keep all of these inside `addData`, so they are looked for at any depth.
    let mut open = vec![root];
    while let Some(node) = open.pop() {
        match node.tag() {
            "pou" => project.pous.push(pou(file, node, project.dialect.rules())?),
            "dataType" => {
                let declared = variable(file, node, name_of(file, node)?, Section::Local)?;
                project.types.insert(declared.name.clone(), declared);
            }
            "globalVars" => project.globals.extend(variables(file, node, Section::Global)?),
            "configVariable" => {
                let path = node.name("instancePathAndName").unwrap_or_else(|| Name::new(""));
                project.instance_settings.push(variable(file, node, path, Section::Local)?);
            }
            "pouInstance" => project.programs.push(program_instance(file, node)?),
            tag => {
                if tag == "configuration" && project.configuration.is_none() {
                    project.configuration = node.name("name").map(|name| (name, node.span(file)));
                }
                open.extend(node.children().rev().filter(Node::is_element));
            }
        }
    }
    leave_out_library_programs(&mut project);
    project.problems.extend(global_of_two_resources(file, root));
    Ok(project)
}

/// CODESYS adds tasks for its visualisation and its alarms. Their programs are in libraries, which no export holds.
fn leave_out_library_programs(project: &mut Project) {
    for program in project.programs.extract_if(.., |program| program.pou.as_str().contains('.')) {
        let message = format!("a task runs `{}`, which is a library's program and is left out", program.pou.as_str());
        project.problems.push(Problem::warning(Code::MissingProgram, message).at(program.span));
    }
}

/// Each resource has globals of its own, where fbdsim has one variable for each name.
fn global_of_two_resources(file: FileId, root: Node) -> Option<Problem> {
    let mut owners = NameMap::default();
    for resource in root.below("resource").filter(|resource| resource.below("pouInstance").next().is_some()) {
        for variable in resource.all("globalVars").flat_map(|list| list.all("variable")) {
            let Some(name) = variable.name("name") else { continue };
            if *owners.entry(name.clone()).or_insert(resource) != resource {
                let problem = Problem::unsupported(format_args!("two resources that each have a global `{name}`"));
                return Some(problem.hint("rename one, or run one POU with --top NAME").at(variable.span(file)));
            }
        }
    }
    None
}

fn dialect(root: Node, product: &str) -> Dialect {
    let has_their_data = root.below("data").any(|data| data.value("name").is_some_and(|it| it.contains("3s-software")));
    if has_their_data || product.contains("codesys") || product.contains("twincat") {
        Dialect::Codesys
    } else {
        Dialect::Openplc
    }
}

fn pou(file: FileId, node: Node, rules: &Rules) -> Checked<Pou> {
    let (name, span) = (name_of(file, node)?, node.span(file));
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
                declared.insert(0, Variable::new(name.clone(), Section::Output, type_in(file, Some(list))?, span));
                continue;
            }
            _ => continue,
        };
        declared.extend(variables(file, list, section)?);
    }
    let doc = node.child("interface").map(|interface| interface.text_in("documentation")).unwrap_or_default();
    let doc = format!("{}\n{doc}", node.text_in("documentation"));
    let body = match elements::sheet_in(node) {
        Ok(sheet) if sheet.tag() == "SFC" => chart::read(file, node, sheet, rules, &mut declared),
        sheet => sheet.and_then(|sheet| elements::body(file, node, sheet, rules)),
    };
    let body = body.unwrap_or_else(PouBody::Faulty);
    Ok(Pou { declared_name: name.clone(), name, kind, doc, variables: declared, body, span })
}

fn program_instance(file: FileId, node: Node) -> Checked<ProgramInstance> {
    let name = name_of(file, node)?;
    let task = node.parent().filter(|parent| parent.tag() == "task");
    let trigger = |task: Node| trigger(task).unwrap_or_else(|problem| Trigger::Faulty(problem.at(task.span(file))));
    Ok(ProgramInstance {
        pou: node.name("typeName").or(node.name("type")).unwrap_or_else(|| name.clone()),
        name,
        priority: task.and_then(|task| task.value("priority")?.parse().ok()).unwrap_or(u32::MAX),
        trigger: task.map_or(Trigger::EachScan, trigger),
        wires: Vec::new(),
        span: node.span(file),
    })
}

fn trigger(task: Node) -> Checked<Trigger> {
    if let Some(event) = task.value("single") {
        return Ok(Trigger::Event(event.to_owned()));
    }
    let settings = task.below("TaskSettings").next();
    match settings.and_then(|settings| settings.value("KindOfTask")) {
        None | Some("Cyclic") => {}
        Some("Freewheeling") => return Ok(Trigger::EachScan),
        Some(kind) => return Err(Problem::unsupported(format_args!("a task of the kind {kind:?}"))),
    }
    let unit = settings.and_then(|settings| settings.value("IntervalUnit")).unwrap_or("ms");
    let Some(interval) = settings.and_then(|it| it.value("Interval")).or(task.value("interval")) else {
        return Ok(Trigger::EachScan);
    };
    let time = match interval.split(':').collect::<Vec<_>>()[..] {
        // Version 1.0 of the schema writes it as a time of day.
        [hours, minutes, seconds] => format!("{hours}h{minutes}m{seconds}s"),
        // An ISO 8601 duration such as PT0.02S is an IEC one behind its prefix.
        _ => interval.trim_start_matches("PT").to_owned(),
    };
    match time.parse().or_else(|_| format!("{time}{unit}").parse()) {
        Ok(period) if period > Duration::ZERO => Ok(Trigger::Every(period)),
        Ok(_) => Ok(Trigger::EachScan),
        Err(_) => Err(Problem::new(Code::BadDeclaration, format!("the task interval {interval:?} is not a time"))
            .hint("write it like T#100ms")),
    }
}
