//! A rung as text: on one line if it fits, and otherwise with a line for each branch or pin.

use crate::model::network::{Item, Modifiers, PinWire, Rung, RungBox, RungPin, Symbol};

const LINE_LETTERS: usize = 100;
const INDENT: &str = "    ";

/// With its comment above it, and no line end after it.
pub fn print_rung(rung: &Rung) -> String {
    let comment =
        rung.comment.lines().map(|line| format!("// {}\n", line.replace(char::is_control, " ")).replace(" \n", "\n"));
    let label = rung.label.as_ref().map(|label| format!(" {}:", label.as_str())).unwrap_or_default();
    let (whole, gap) = (series(&rung.series), if rung.series.is_empty() { "" } else { " " });
    format!("{}RUNG{label}{gap}{};", comment.collect::<String>(), whole.replace('\n', &format!("\n{INDENT}")))
}

fn series(items: &[Item]) -> String {
    let mut text = String::new();
    for item in items.iter().map(item) {
        let line = text.rsplit('\n').next().unwrap_or_default();
        let fits = line.len() + item.len() < LINE_LETTERS && !item.contains('\n');
        text.extend([
            if text.is_empty() {
                ""
            } else if fits {
                " "
            } else {
                "\n"
            },
            &item,
        ]);
    }
    text
}

fn item(item: &Item) -> String {
    let element = match item {
        Item::Parallel(branches) => {
            let branches: Vec<_> = branches.iter().map(|branch| series(branch)).collect();
            return on_one_line(&branches, " | ").map(|line| format!("<{}>", line.trim())).unwrap_or_else(|| {
                let lines: Vec<_> = branches.iter().map(|branch| branch.replace('\n', "\n  ")).collect();
                format!("< {} >", lines.join("\n| "))
            });
        }
        Item::Element(element) => element,
    };
    symbol(&element.symbol) + &element.turn.map(|turn| format!("@{turn}")).unwrap_or_default()
}

fn symbol(symbol: &Symbol) -> String {
    match symbol {
        Symbol::Contact(text, it) => format!("[{}{text}]", modifiers(*it)),
        Symbol::Coil(text, it) => format!("({}{text})", modifiers(*it)),
        Symbol::Read(text, it) => format!("[= {}{text}]", modifiers(*it)),
        Symbol::Write(text, it) => format!("(= {}{text})", modifiers(*it)),
        Symbol::Jump(label) => format!("(JMP {})", label.as_str()),
        Symbol::Return => "(RETURN)".to_owned(),
        Symbol::Connector(name) => format!("(>{})", name.as_str()),
        Symbol::Continuation(name) => format!("[>{}]", name.as_str()),
        Symbol::Gap => "..".to_owned(),
        Symbol::Box(call) => call_of(call),
    }
}

fn call_of(call: &RungBox) -> String {
    let last = if call.runs_last { "LAST " } else { "" };
    let instance = call.instance.as_ref().map(|name| format!(" {}", name.as_str())).unwrap_or_default();
    let pins = call.inputs.iter().map(|it| pin(it, true)).chain(call.outputs.iter().map(|it| pin(it, false)));
    let pins: Vec<_> = pins.collect();
    let list = on_one_line(&pins, ", ")
        .unwrap_or_else(|| format!("\n{}", pins.join(",\n")).replace('\n', &format!("\n{INDENT}")));
    let statements = call.statements.as_ref().map(|text| {
        let lines: String =
            text.lines().map(|line| format!("{INDENT}{}", line.trim()).trim_end().to_owned() + "\n").collect();
        format!(" DO\n{lines}END_DO")
    });
    format!("{last}{}{instance}({list}){}", call.callee.as_str(), statements.unwrap_or_default())
}

fn pin(pin: &RungPin, is_input: bool) -> String {
    // CODESYS gives the result of a function no name.
    let name = if pin.name.is("") && !is_input { "OUT" } else { pin.name.as_str() };
    let (name, sign) = (format!("{}{name}", modifiers(pin.modifiers)), if is_input { ":=" } else { "=>" });
    match &pin.wire {
        PinWire::Power if is_input => format!("-{name}"),
        PinWire::Power => format!("{name}-"),
        PinWire::Open => format!("{name} {sign}"),
        PinWire::Text(text) => format!("{name} {sign} {text}"),
        PinWire::Series(line) => match &line[..] {
            [] => format!("{name} {sign} < >"),
            [only @ Item::Parallel(_)] => format!("{name} {sign} {}", item(only)),
            _ => format!("{name} {sign} <{}>", series(line)),
        },
    }
}

fn modifiers(modifiers: Modifiers) -> String {
    modifiers.letters().map(|letter| if letter == '/' { "/".to_owned() } else { format!("{letter} ") }).collect()
}

fn on_one_line(parts: &[String], between: &str) -> Option<String> {
    Some(parts.join(between)).filter(|line| line.len() < LINE_LETTERS && !line.contains('\n'))
}
