//! TwinCAT's own files: one for each POU, list of globals, type and task, with Structured Text inside XML.

use roxmltree::Node;

use super::problem::{Checked, Problem};
use super::project::{PouBody, ProgramInstance, Project, Trigger};
use super::st;
use super::written_text::WrittenText;
use super::xml::{self, Xml, name_of};
use crate::source::{Code, Dialect, FileId, Source};
use crate::value::{Duration, Name};

/// `source` is the one of `files`, or else their folder.
pub fn read(source: &Source, files: &[(FileId, &Source)]) -> Checked<Project> {
    let mut project =
        Project { counts_bytes: true, ..Project::new(Name::new("Project"), Dialect::Codesys, source.dialect) };
    for (file, part) in files {
        let document = xml::parse(*file, &part.text)?;
        let root = document.root_element();
        if root.tag() != "TcPlcObject" {
            let message =
                format!("this is no TwinCAT object: its outermost element is <{}>, not <TcPlcObject>", root.tag());
            return Err(Problem::new(Code::BadXml, message).at(root.span(*file)));
        }
        for object in root.elements() {
            match object.tag() {
                "POU" => pou(*file, object, &mut project)?,
                "GVL" => st::read_into(&mut project, &declaration(*file, object), Some(&name_of(*file, object)?))?,
                "DUT" => st::read_into(&mut project, &declaration(*file, object), None)?,
                "Task" => task(*file, object, &mut project),
                _ => {}
            }
        }
    }
    let main = project.pous.iter().find(|pou| pou.name.is("MAIN")).filter(|_| project.programs.is_empty());
    project.programs.extend(main.map(|main| program(main.name.clone(), u32::MAX, Trigger::EachScan, main.span)));
    st::finish(&mut project);
    Ok(project)
}

fn declaration(file: FileId, object: Node) -> WrittenText {
    xml::written(file, object.child("Declaration").unwrap_or(object))
}

/// Its declaration, its statements and its actions are read as one text.
fn pou(file: FileId, object: Node, project: &mut Project) -> Checked<()> {
    let (mut text, mut drawn, first) = (declaration(file, object), None, project.pous.len());
    for part in [object].into_iter().chain(object.all("Action")) {
        let Some(body) = part.child("Implementation").and_then(|it| it.elements().next()) else { continue };
        let head =
            if part == object { "\n".to_owned() } else { format!("\nACTION {}:\n", name_of(file, part)?.as_str()) };
        match body.tag() {
            "ST" => text.append(&head, &xml::written(file, body)),
            _ => drawn = drawn.or(Some(body)),
        }
    }
    st::read_into(project, &text, None)?;
    let Some(pou) = project.pous.get_mut(first) else { return Ok(()) };
    // One that is never called changes nothing, but the runtime calls FB_init and its kin by itself.
    let members: Vec<_> = object.elements().filter(|it| ["Method", "Property"].contains(&it.tag())).collect();
    let is_used = |member: &&Node| {
        member
            .name("Name")
            .is_some_and(|name| name.is("FB_init") || pou.mentions().iter().any(|it| it.path().root == name))
    };
    let used = members
        .iter()
        .find(is_used)
        .map(|it| Problem::unsupported(if it.tag() == "Method" { "methods" } else { "properties" }).at(it.span(file)));
    match (drawn, &mut pou.body) {
        (Some(body), own) => {
            let problem = Problem::unsupported("TwinCAT's own form of FBD, ladder, CFC and SFC");
            *own = PouBody::Faulty(
                problem
                    .hint("in TwinCAT, right-click the PLC project, choose Export PLCopenXML, and open that file")
                    .at(body.span(file)),
            );
        }
        (None, PouBody::Text(body, _)) => body.problems.extend(used),
        (None, _) => {}
    }
    Ok(())
}

fn task(file: FileId, task: Node, project: &mut Project) {
    let period = task.text_in("CycleTime").parse().ok().filter(|micros| *micros > 0).map(Duration::from_micros);
    let priority = task.text_in("Priority").parse().unwrap_or(u32::MAX);
    // A name with a dot is that of a library's program, such as the visualisation's.
    for call in task.all("PouCall").filter(|call| !call.text_in("Name").contains('.')) {
        let trigger = period.map_or(Trigger::EachScan, Trigger::Every);
        project.programs.push(program(Name::new(&call.text_in("Name")), priority, trigger, call.span(file)));
    }
}

fn program(name: Name, priority: u32, trigger: Trigger, span: crate::source::Span) -> ProgramInstance {
    ProgramInstance { pou: name.clone(), name, priority, trigger, wires: Vec::new(), span }
}
