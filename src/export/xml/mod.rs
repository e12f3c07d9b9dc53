//! An export as PLCopen XML, in version 2.01 of the schema.

mod chart;
mod fbd;
mod ladder;
mod page;
mod tag;

use std::io;

use tag::Tag;

use super::project::{
    Body, CONFIGURATION, DataType, INSTANCE, Initial, Pou, PouKind, Project, RESOURCE, Section, Statement, TASK,
    Variable,
};
use super::st;
use crate::source::Dialect;
use crate::value::Scalar;

pub fn print(project: &Project) -> io::Result<String> {
    let program = project.pous.last().map_or("", |program| &program.name);
    // A reader tells the dialect by the product's name. The date is fixed, so that an export differs only if its source does.
    let product = format!("fbdsim for {}", project.target);
    let header = Tag::new("fileHeader")
        .with("companyName", "")
        .with("productName", product)
        .with("productVersion", env!("CARGO_PKG_VERSION"));
    let scaling = |language| Tag::new(language).child(page::spot("scaling", [10, 10]));
    let content = Tag::new("contentHeader")
        .with("name", program)
        .child(Tag::text("Comment", &st::comment_lines(&project.remark).join("\n")));
    let data_type = |(name, ty): &(String, DataType)| {
        Tag::new("dataType").with("name", name).child(Tag::new("baseType").child(data_type(ty)))
    };
    let types = [
        Tag::new("dataTypes").children(project.types.iter().map(data_type)),
        Tag::new("pous").children(project.pous.iter().map(pou)),
    ];
    // CODESYS reads an interval only in the form of ISO 8601.
    let interval = if project.target == Dialect::Codesys {
        format!("PT{}S", project.period.as_seconds())
    } else {
        st::time(project.period)
    };
    let task = Tag::new("task").with("name", TASK).with("interval", interval).with("priority", 0);
    let resource = Tag::new("resource")
        .with("name", RESOURCE)
        .child(task.child(Tag::new("pouInstance").with("name", INSTANCE).with("typeName", program)));
    let configuration = Tag::new("configuration").with("name", CONFIGURATION).child(resource);
    let root = Tag::new("project")
        .with("xmlns", "http://www.plcopen.org/xml/tc6_0201")
        .with("xmlns:xhtml", "http://www.w3.org/1999/xhtml");
    root.child(header.with("creationDateTime", "1970-01-01T00:00:00"))
        .child(content.child(Tag::new("coordinateInfo").children(["fbd", "ld", "sfc"].map(scaling))))
        .child(Tag::new("types").children(types))
        .child(Tag::new("instances").child(Tag::new("configurations").child(configuration)))
        .document()
}

fn pou(pou: &Pou) -> Tag {
    let (kind, result) = match &pou.kind {
        PouKind::Program => ("program", None),
        PouKind::FunctionBlock => ("functionBlock", None),
        PouKind::Function(result) => ("function", Some(Tag::new("returnType").child(data_type(result)))),
    };
    let text = |statements: &[Statement]| Tag::formatted("ST", &st::print_statements(statements));
    let (body, actions) = match &pou.body {
        Body::Text(statements) => (text(statements), None),
        Body::Sheet(statements) => (fbd::body(statements), None),
        Body::Ladder(rungs) => (ladder::body(rungs), None),
        Body::Chart(own, bodies) => {
            let action = |(name, statements): (&str, &Vec<_>)| {
                Tag::new("action").with("name", name).child(Tag::new("body").child(text(statements)))
            };
            let actions = own.actions.iter().map(|it| it.name.as_str()).zip(bodies).map(action);
            (chart::body(own), (!bodies.is_empty()).then(|| Tag::new("actions").children(actions)))
        }
    };
    let interface = Tag::new("interface").children(result).children(pou.lists().iter().map(|list| variables(list)));
    let tag = Tag::new("pou").with("name", &pou.name).with("pouType", kind).child(interface);
    tag.children(actions).child(Tag::new("body").child(body)).children(Tag::documentation(&pou.doc))
}

fn variables(list: &[&Variable]) -> Tag {
    let name = match list[0].section {
        Section::Input => "inputVars",
        Section::Output => "outputVars",
        Section::Constant | Section::Local => "localVars",
    };
    let own = |it: &&Variable| {
        let tag = variable(&it.name, &it.ty).with_any("address", it.address.as_ref());
        tag.children(it.initial.as_ref().map(|value| Tag::new("initialValue").child(initial(value))))
            .children(Tag::documentation(&it.doc))
    };
    Tag::new(name)
        .flag("constant", list[0].section == Section::Constant)
        .flag("retain", list[0].is_retained)
        .children(list.iter().map(own))
}

fn variable(name: &str, ty: &DataType) -> Tag {
    Tag::new("variable").with("name", name).child(Tag::new("type").child(data_type(ty)))
}

fn data_type(ty: &DataType) -> Tag {
    match ty {
        DataType::Named(name) if Scalar::named(name).is_some_and(|it| !it.counts_nanos()) => Tag::new(name),
        DataType::Named(name) => Tag::new("derived").with("name", name),
        DataType::String(capacity) => Tag::new("string").with_any("length", *capacity),
        DataType::Array(dimensions, element) => {
            let dimensions =
                dimensions.iter().map(|it| Tag::new("dimension").with("lower", it.first).with("upper", it.last()));
            Tag::new("array").children(dimensions).child(Tag::new("baseType").child(data_type(element)))
        }
        DataType::Enumeration(values) => Tag::new("enum")
            .child(Tag::new("values").children(values.iter().map(|it| Tag::new("value").with("name", it)))),
        DataType::Structure(fields) => Tag::new("struct").children(fields.iter().map(|(name, ty)| variable(name, ty))),
    }
}

fn initial(value: &Initial) -> Tag {
    match value {
        Initial::Simple(text) => Tag::new("simpleValue").with("value", text),
        Initial::Array(runs) => {
            let run = |(count, it): &(usize, Initial)| {
                Tag::new("value").with_any("repetitionValue", Some(count).filter(|it| **it > 1)).child(initial(it))
            };
            Tag::new("arrayValue").children(runs.iter().map(run))
        }
        Initial::Structure(fields) => Tag::new("structValue")
            .children(fields.iter().map(|(name, it)| Tag::new("value").with("member", name).child(initial(it)))),
    }
}
