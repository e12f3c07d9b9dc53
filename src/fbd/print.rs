//! A network as a file of the diagram language, which runs just as the network does.

use super::syntax::{FORMAT_VERSION, INDENT, format};
use crate::iec::BodyLanguage;
use crate::model::Role;
use crate::model::network::{BlockCall, BlockRef, Network, NetworkNode, NodeKind, spelled};
use crate::value::{Duration, Kind, Name, NameMap, Type, Value};

/// The part of a project that is printed as Structured Text.
#[derive(Default)]
pub struct KeptText {
    pub dialect: Option<&'static str>,
    /// What stands outside the macros, as it is to be printed. There is none unless some text is kept.
    pub sections: Vec<String>,
    /// Whether the sections are the whole project.
    pub is_everything: bool,
    /// The types that the sections declare.
    pub types: NameMap<Type>,
    /// The text of each POU that has one, and the networks that are printed as boxes.
    pub pous: NameMap<(BodyLanguage, String)>,
    pub drawn: NameMap<()>,
}

/// `top` becomes the diagram. `library` holds the blocks that it calls by name, and `remark` heads the file.
pub fn print(top: &Network, library: &str, remark: &str, kept: &KeptText) -> String {
    let macros = top.callees().into_iter().map(|callee| ("block", &**callee));
    let all: Vec<_> = macros.chain([("diagram", top)]).filter(|_| !kept.is_everything).collect();
    let drawn = || all.iter().map(|(_, network)| *network).filter(|network| kept.drawn.contains_key(&network.name));
    let mut parts = vec![format!("format {FORMAT_VERSION}\n{}", comment("//", remark))];
    if drawn().flat_map(Network::calls).any(|call| matches!(call.block, BlockRef::Named(..))) {
        parts.push(format!("use \"{library}\"\n"));
    }
    parts.extend(
        kept.dialect
            .filter(|_| !kept.sections.is_empty() || !kept.pous.is_empty())
            .map(|dialect| format!("dialect {dialect}\n")),
    );
    parts.extend(kept.sections.iter().cloned());
    let mut types: NameMap<()> = kept.types.keys().map(|name| (name.clone(), ())).collect();
    let new_types = drawn().flat_map(Network::named_types).filter(|(name, _)| types.insert(name.clone(), ()).is_none());
    parts.push(new_types.map(|(name, ty)| type_declaration(&name, &ty)).collect());
    for (keyword, network) in &all {
        match kept.pous.get(&network.name) {
            Some((language, text)) => parts.push(print_text_block(keyword, network, network.period, *language, text)),
            None if kept.drawn.contains_key(&network.name) => parts.push(block(keyword, network, &types, kept)),
            None => {}
        }
    }
    parts.retain(|part| !part.is_empty());
    format(&parts.join("\n"))
}

/// It is empty if the text is. `list` is a name for its globals.
pub fn print_section(list: Option<&Name>, text: &str) -> String {
    let list = list.map(|list| format!("{list} ")).filter(|list| !list.contains('`')).unwrap_or_default();
    let lines = indented(text, INDENT);
    if lines.is_empty() { lines } else { format!("st {list}{{\n{lines}}}\n") }
}

pub fn print_text_block(
    keyword: &str,
    network: &Network,
    period: Option<Duration>,
    language: BodyLanguage,
    text: &str,
) -> String {
    let (doc, name, lines) = (comment("///", &network.doc), spelled(&network.name), indented(text, &INDENT.repeat(2)));
    let period = period.map(|period| format!("period {period}\n\n")).unwrap_or_default();
    format!("{doc}{keyword} {name} {{\n{period}{} {{\n{lines}{INDENT}}}\n}}\n", language.keyword())
}

/// Without the blank lines at either end.
fn indented(text: &str, indent: &str) -> String {
    let lines =
        text.trim_start_matches('\u{feff}').trim_end().lines().map(str::trim_end).skip_while(|it| it.is_empty());
    lines.map(|line| format!("{}{line}\n", if line.is_empty() { "" } else { indent })).collect()
}

fn comment(mark: &str, text: &str) -> String {
    let lines = text.split(['\r', '\n']).map(|line| line.trim().replace(char::is_control, " "));
    lines.filter(|line| !line.is_empty()).map(|line| format!("{mark} {line}\n")).collect()
}

/// It states no defaults, since each variable has initial values of its own.
fn type_declaration(name: &Name, ty: &Type) -> String {
    let (keyword, items): (_, Vec<_>) = match ty.kind() {
        Kind::Enum(it) if it.numbers.iter().copied().eq(0..it.numbers.len() as i64) => {
            ("enum", it.variants.iter().map(spelled).collect())
        }
        Kind::Enum(it) => (
            "enum",
            it.variants.iter().zip(&it.numbers).map(|(name, number)| format!("{} = {number}", spelled(name))).collect(),
        ),
        Kind::Struct(_, fields) => ("struct", fields.iter().map(|it| format!("{}: {}", it.name, it.ty)).collect()),
        _ => return String::new(),
    };
    format!("type {name} = {keyword} {{ {} }}\n", items.join(", "))
}

fn block(keyword: &str, network: &Network, types: &NameMap<()>, kept: &KeptText) -> String {
    let period = network.period.map(|period| format!("period {period}\n"));
    let mut paragraphs = [period.unwrap_or_default(), String::new(), String::new(), String::new(), String::new()];
    for node in &network.nodes {
        let mut ty = node.ty.as_ref().map(ToString::to_string);
        // While a block is disabled, a wire holds the default of its type.
        let is_held = keyword == "block" && matches!(node.kind, NodeKind::Wire(_) | NodeKind::Box(_));
        let replaced = node.ty.as_ref().filter(|ty| kept.gives_default_to(ty)).map(Value::default_of);
        if let Some(initial) = replaced.or(node.ty.as_ref().and_then(initial_value).filter(|_| is_held)) {
            let mut names = (1..).map(|count| Name::new(&format!("{}{}", node.name.as_str(), "_start".repeat(count))));
            let alias = names.find(|name| !types.contains_key(name)).unwrap_or_else(|| node.name.clone());
            paragraphs[1] += &format!("type {alias} = {} default {initial}\n", initial.ty);
            ty = Some(alias.to_string());
        }
        let paragraph = match node.role {
            _ if node.is_constant() => 1,
            Role::Input => 2,
            Role::Output => 3,
            Role::Local => 4,
        };
        paragraphs[paragraph] += &statement(network, node, ty);
    }
    let body: Vec<_> = paragraphs.into_iter().filter(|paragraph| !paragraph.is_empty()).collect();
    format!("{}{keyword} {} {{\n{}}}\n", comment("///", &network.doc), spelled(&network.name), body.join("\n"))
}

impl KeptText {
    /// Whether the type, or one inside it, is declared as text with other initial values than zeros.
    fn gives_default_to(&self, ty: &Type) -> bool {
        let declared = self.types.get(&Name::new(&ty.innermost().to_string()));
        declared.and_then(initial_value).is_some()
            || ty.innermost().fields().iter().any(|it| self.gives_default_to(&it.ty))
    }
}

fn initial_value(ty: &Type) -> Option<Value> {
    Some(Value::default_of(ty)).filter(|value| value.leaves.iter().any(|leaf| *leaf != 0))
}

fn statement(network: &Network, node: &NetworkNode, ty: Option<String>) -> String {
    let declaration = &node.declaration;
    let head = format!("{}{}", spelled(&node.name), ty.map(|ty| format!(": {ty}")).unwrap_or_default());
    let address = declaration.address.as_ref().map_or_else(String::new, |address| {
        let words = [(address.is_writable, " writable"), (address.is_held, " held")];
        format!(" at {}{}", address.text, words.map(|(is_so, word)| if is_so { word } else { "" }).concat())
    });
    let role = if node.role == Role::Output { "out " } else { "" };
    let text = match &node.kind {
        NodeKind::Constant(value) => return format!("{}const {head} = {value}\n", comment("//", &declaration.doc)),
        NodeKind::Input => {
            let default = node.ty.as_ref().and_then(initial_value).map(|value| format!(" = {value}"));
            format!("in  {head}{address}{}", default.unwrap_or_default())
        }
        NodeKind::Wire(term) => format!("{role}{head} = {}{address}", network.show(term)),
        NodeKind::Box(call) => format!("{role}{head} = {}{address}", box_call(network, call)),
    };
    let retain = match (declaration.is_retained, declaration.retains_only_value) {
        (false, _) => "",
        (true, false) => "retain ",
        (true, true) => "retain value ",
    };
    format!("{}{}{retain}{text}\n", comment("//", &node.comment), comment("///", &declaration.doc))
}

fn box_call(network: &Network, call: &BlockCall) -> String {
    let enable = call.enable().map(|term| format!("EN: {}", network.show(term)));
    let wired =
        call.inputs.iter().skip(usize::from(enable.is_some())).filter_map(|it| Some((&it.pin, it.term.as_ref()?)));
    let (pins, terms): (Vec<_>, Vec<_>) = wired.unzip();
    let mut arguments = match &call.block {
        BlockRef::Primitive(primitive, _) => network.show_arguments(primitive, &terms),
        _ => terms.iter().map(|term| network.show(term)).collect(),
    };
    if !matches!(call.block, BlockRef::Primitive(primitive, _) if !primitive.has_state) {
        arguments = pins.into_iter().zip(arguments).map(|(pin, argument)| format!("{pin}: {argument}")).collect();
    }
    if let BlockRef::Named(_, Some(ty)) = &call.block {
        arguments.push(format!("T: {ty}"));
    }
    arguments.extend(enable);
    let every = call.every.as_ref().map(|every| format!(" every {}", network.show(every)));
    let name = match &call.block {
        BlockRef::Primitive(primitive, _) => primitive.name.to_string(),
        block => spelled(block.name()),
    };
    format!("{name}({}){}", arguments.join(", "), every.unwrap_or_default())
}
