//! Small PLCopen projects. An element's `localId` also gives its place: ten pixels further down for each.

/// `kind` is a `pouType`, and each section is a tag with declarations such as `"a: BOOL"` or `"n: INT = 5 @%QW0"`.
pub fn pou(kind: &str, name: &str, sections: &[(&str, &[&str])], body: &str) -> String {
    let interface: String = sections.iter().map(|(tag, declarations)| section(tag, declarations)).collect();
    format!(r#"<pou name="{name}" pouType="{kind}"><interface>{interface}</interface><body>{body}</body></pou>"#)
}

pub fn program(locals: &[&str], body: &str) -> String {
    project(&pou("program", "Main", &[("localVars", locals)], body), "")
}

pub fn function_block(name: &str, inputs: &[&str], outputs: &[&str], locals: &[&str], body: &str) -> String {
    pou("functionBlock", name, &[("inputVars", inputs), ("outputVars", outputs), ("localVars", locals)], body)
}

pub fn project(pous: &str, resource: &str) -> String {
    format!(
        r#"<?xml version="1.0" encoding="utf-8"?>
<project xmlns="http://www.plcopen.org/xml/tc6_0201"><fileHeader productName="Unnamed"/><contentHeader name="Plant"/>
<types><dataTypes/><pous>{pous}</pous></types>
<instances><configurations><configuration name="c"><resource name="r">{resource}</resource></configuration>
</configurations></instances></project>"#
    )
}

/// The same project, from another tool.
pub fn written_by(product: &str, project: &str) -> String {
    project.replace(r#"productName="Unnamed""#, &format!(r#"productName="{product}""#))
}

/// Adds data types, each a name and the XML of its base type.
pub fn with_types(types: &[(&str, &str)], project: &str) -> String {
    let declare =
        |(name, base): &(&str, &str)| format!(r#"<dataType name="{name}"><baseType>{base}</baseType></dataType>"#);
    project
        .replace("<dataTypes/>", &format!("<dataTypes>{}</dataTypes>", types.iter().map(declare).collect::<String>()))
}

/// From values such as `"Off"` and `"Fast=20"`.
pub fn enumeration(values: &[&str]) -> String {
    let value = |value: &&str| {
        let (name, number) = value.split_once('=').unwrap_or((value, ""));
        format!(r#"<value name="{name}" value="{number}"/>"#)
    };
    format!("<enum><values>{}</values></enum>", values.iter().map(value).collect::<String>())
}

/// Adds `configVars`, from declarations whose names are paths.
pub fn with_settings(declarations: &[&str], project: &str) -> String {
    let settings = section("configVars", declarations)
        .replace("<variable name", "<configVariable instancePathAndName")
        .replace("</variable>", "</configVariable>");
    project.replace("</configuration>", &format!("{settings}</configuration>"))
}

pub fn section(tag: &str, declarations: &[&str]) -> String {
    let content: String = declarations.iter().map(|it| if it.contains(':') { variable(it) } else { ty(it) }).collect();
    format!("<{tag}>{content}</{}>", tag.split(' ').next().unwrap())
}

fn variable(declaration: &str) -> String {
    let (rest, address) = declaration.split_once(" @").unwrap_or((declaration, ""));
    let (rest, initial) = rest.split_once(" = ").unwrap_or((rest, ""));
    let (name, type_name) = rest.split_once(": ").unwrap();
    let initial = format!(r#"<initialValue><simpleValue value="{initial}"/></initialValue>"#);
    format!(r#"<variable name="{name}" address="{address}"><type>{}</type>{initial}</variable>"#, ty(type_name))
}

/// `INT[1..3]` is an array, and `INT(1..3)` a subrange.
pub fn ty(name: &str) -> String {
    if let Some((base, range)) = name.split_once(['[', '(']) {
        let (lower, upper) = range.trim_end_matches([']', ')']).split_once("..").unwrap();
        let (tag, inner) = if name.ends_with(']') { ("array", "dimension") } else { ("subrangeSigned", "range") };
        return format!(
            r#"<{tag}><{inner} lower="{lower}" upper="{upper}"/><baseType>{}</baseType></{tag}>"#,
            ty(base)
        );
    }
    let is_elementary = ["BOOL", "INT", "DINT", "WORD", "REAL", "TIME"].contains(&name);
    if is_elementary { format!("<{name}/>") } else { format!(r#"<derived name="{name}"/>"#) }
}

pub fn task(interval: &str, program: &str) -> String {
    let instance = format!(r#"<pouInstance name="the_{program}" typeName="{program}"/>"#);
    format!(r#"<task name="{program}_task" priority="0" interval="{interval}">{instance}</task>"#)
}

pub fn fbd(elements: &[String]) -> String {
    format!("<FBD>{}</FBD>", elements.concat())
}

/// The left power rail is element 1.
pub fn ladder(elements: &[String]) -> String {
    format!("<LD>{}{}</LD>", element("leftPowerRail", 1, "", ""), elements.concat())
}

pub fn element(tag: &str, id: u32, attributes: &str, content: &str) -> String {
    format!(r#"<{tag} localId="{id}" {attributes}><position x="0" y="{}"/>{content}</{tag}>"#, id * 10)
}

/// Adds attributes to an element.
pub fn with(attributes: &str, element: String) -> String {
    element.replacen(" localId", &format!(" {attributes} localId"), 1)
}

pub fn numbered(order: u32, element: String) -> String {
    with(&format!(r#"executionOrderId="{order}""#), element)
}

pub const NEGATED: &str = r#"negated="true""#;
pub const SET: &str = r#"storage="set""#;
pub const RESET: &str = r#"storage="reset""#;

/// From sources such as `"3 7.Q"`.
pub fn wires(sources: &str) -> String {
    let connection = |source: &str| {
        let (id, pin) = source.split_once('.').unwrap_or((source, ""));
        format!(r#"<connection refLocalId="{id}" formalParameter="{pin}"/>"#)
    };
    format!("<connectionPointIn>{}</connectionPointIn>", sources.split_whitespace().map(connection).collect::<String>())
}

pub fn read(id: u32, expression: &str) -> String {
    element("inVariable", id, "", &format!("<expression><![CDATA[{expression}]]></expression>"))
}

pub fn write(id: u32, target: &str, source: &str) -> String {
    element("outVariable", id, "", &format!("{}<expression>{target}</expression>", wires(source)))
}

/// Two boxes, with this id and the next.
pub fn assign(id: u32, target: &str, expression: &str) -> String {
    read(id, expression) + &write(id + 1, target, &id.to_string())
}

pub fn contact(id: u32, variable: &str, sources: &str) -> String {
    element("contact", id, "", &format!("{}<variable>{variable}</variable>", wires(sources)))
}

pub fn coil(id: u32, variable: &str, sources: &str) -> String {
    element("coil", id, "", &format!("{}<variable>{variable}</variable>", wires(sources)))
}

/// `callee` is a type, or `instance: TYPE`.
pub fn block(id: u32, callee: &str, inputs: &[(&str, &str)]) -> String {
    let (instance, callee) = callee.split_once(": ").unwrap_or(("", callee));
    let pin =
        |(name, sources): &(&str, &str)| format!(r#"<variable formalParameter="{name}">{}</variable>"#, wires(sources));
    let pins = format!("<inputVariables>{}</inputVariables>", inputs.iter().map(pin).collect::<String>());
    element("block", id, &format!(r#"typeName="{callee}" instanceName="{instance}""#), &pins)
}

/// As CODESYS marks parallel branches that start after the element `start`. With the mode `sce` they short-circuit.
pub fn branches(id: u32, mode: &str, start: &str, ends: &[&str]) -> String {
    let trees: String = ends.iter().map(|end| format!("<Tree>{}</Tree>", wires(end))).collect();
    let content = format!("<BranchInput>{}</BranchInput><BranchTrees>{trees}</BranchTrees>", wires(start));
    let data = format!(r#"<addData><data><ParallelBranch mode="{mode}">{content}</ParallelBranch></data></addData>"#);
    element("vendorElement", id, "", &data)
}
