//! Variables, their types and their initial values.

use roxmltree::Node;

use crate::iec::problem::Checked;
use crate::iec::project::{Initial, Section, TypeRef, Variable};
use crate::iec::xml::{Xml, name_of};
use crate::source::FileId;
use crate::value::Name;

pub fn variables(file: FileId, list: Node, section: Section) -> Checked<Vec<Variable>> {
    // The schema gives a list one set of attributes, so CODESYS repeats a mixed one in parts that have the true ones.
    let mixed = list.child("addData").and_then(|data| data.below("MixedAttrsVarList").next());
    let mut found = Vec::new();
    for part in mixed.map_or_else(|| vec![list], |mixed| mixed.elements().collect()) {
        for node in part.all("variable") {
            found.push(Variable {
                list: list.name("name").filter(|_| list.tag() == "globalVars"),
                is_constant: part.flag("constant") && section != Section::Input,
                is_retained: part.flag("retain") || part.flag("persistent"),
                ..variable(file, node, name_of(file, node)?, section)?
            });
        }
    }
    Ok(found)
}

pub fn variable(file: FileId, node: Node, name: Name, section: Section) -> Checked<Variable> {
    Ok(Variable {
        initial: node.child("initialValue").and_then(initial_in),
        address: node.value("address").and_then(address),
        doc: node.text_in("documentation"),
        ..Variable::new(name, section, type_in(file, node.child("type").or(node.child("baseType")))?, node.span(file))
    })
}

fn address(written: &str) -> Option<String> {
    let bare = written.trim_start_matches('%').to_ascii_uppercase();
    let is_sound = bare.starts_with(|first: char| first.is_ascii_alphabetic())
        && bare.chars().all(|c| c.is_ascii_alphanumeric() || ".*".contains(c));
    is_sound.then(|| format!("%{bare}"))
}

pub fn type_in(file: FileId, holder: Option<Node>) -> Checked<TypeRef> {
    let Some(node) = holder.and_then(|holder| holder.elements().next()) else {
        return Ok(TypeRef::Named(Name::new("")));
    };
    let base = || type_in(file, node.child("baseType")).map(Box::new);
    let ends = |range: Node| ["lower", "upper"].map(|end| range.value(end).unwrap_or("").to_owned());
    Ok(match node.tag() {
        "derived" => TypeRef::Named(name_of(file, node)?),
        "string" => TypeRef::String(node.value("length").map(str::to_owned)),
        "array" => TypeRef::Array(node.all("dimension").map(ends).collect(), base()?),
        "enum" => {
            let value = |value: Node| Ok((name_of(file, value)?, value.value("value").map(str::to_owned)));
            TypeRef::Enum(node.below("value").map(value).collect::<Checked<_>>()?)
        }
        "struct" => TypeRef::Struct(variables(file, node, Section::Local)?),
        "subrangeSigned" | "subrangeUnsigned" => {
            TypeRef::Subrange(node.child("range").map(ends).unwrap_or_default(), base()?)
        }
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
        _ => crate::iec::st::initial(node.value("value")?),
    })
}
