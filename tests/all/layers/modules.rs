//! Which module of a crate uses which. Code that is only compiled for tests is left out.

use std::collections::{BTreeMap, BTreeSet};

use super::tokens::tokens;

/// The names between `::`. That of the crate's root is empty.
type Path = Vec<String>;

pub struct Modules(BTreeMap<Path, Module>);

#[derive(Default)]
struct Module {
    /// What each name that a `use` brings in stands for.
    aliases: BTreeMap<String, Path>,
    /// Every path that is written in it.
    mentions: Vec<Path>,
}

impl Modules {
    /// `read` gives the text of a file below `src/`.
    pub fn read(read: &dyn Fn(&str) -> Option<String>) -> Self {
        let (mut modules, mut due) = (BTreeMap::new(), vec![Path::new()]);
        while let Some(path) = due.pop() {
            let file = if path.is_empty() { "lib".to_owned() } else { path.join("/") };
            let text = read(&format!("{file}.rs")).or_else(|| read(&format!("{file}/mod.rs"))).expect(&file);
            let (module, children) = Module::parse(&tokens(&text));
            due.extend(children.into_iter().map(|child| [&path[..], &[child]].concat()));
            modules.insert(path, module);
        }
        Self(modules)
    }

    pub fn top_level(&self) -> impl Iterator<Item = &str> {
        self.0.keys().filter(|path| path.len() == 1).map(|path| path[0].as_str())
    }

    /// Each module, paired with each that defines something that it names.
    pub fn imports(&self) -> BTreeSet<(Path, Path)> {
        let mentions = self.0.iter().flat_map(|(user, module)| module.mentions.iter().map(move |path| (user, path)));
        mentions.map(|(user, path)| (user.clone(), self.definer(user.clone(), path))).collect()
    }

    /// The module that defines `path` as it is written in `at`. For a name from another crate that is `at` itself.
    fn definer(&self, mut at: Path, path: &[String]) -> Path {
        for (position, name) in path.iter().enumerate() {
            let child = [&at[..], std::slice::from_ref(name)].concat();
            match (name.as_str(), self.0[&at].aliases.get(name)) {
                ("crate", _) => at.clear(),
                ("super", _) => _ = at.pop(),
                ("self", _) => {}
                _ if self.0.contains_key(&child) => at = child,
                (_, Some(alias)) if alias[0] != *name => {
                    return self.definer(at, &[alias, &path[position + 1..]].concat());
                }
                _ => break,
            }
        }
        at
    }
}

impl Module {
    /// Also gives the names of the modules that it declares in files of their own.
    fn parse(mut rest: &[&str]) -> (Self, Vec<String>) {
        let (mut module, mut children) = (Self::default(), Vec::new());
        loop {
            rest = match rest {
                ["#", "[", "cfg", "(", "test", ")", "]", item @ ..] if item.iter().take(5).any(|it| *it == "mod") => {
                    after_item(item)
                }
                ["mod", name, ";", rest @ ..] => {
                    children.push((*name).to_owned());
                    rest
                }
                ["use", tree @ ..] if tree[0] != "<" => module.use_tree(Path::new(), tree),
                [_, "::", ..] => {
                    let joints = rest.iter().skip(1).step_by(2).take_while(|it| **it == "::").count();
                    let (path, rest) = rest.split_at(2 * joints + 1);
                    module.mentions.push(path.iter().step_by(2).map(|name| (*name).to_owned()).collect());
                    rest
                }
                [_, rest @ ..] => rest,
                [] => return (module, children),
            }
        }
    }

    /// Reads one tree such as `a::{b, c as d}`, and gives the tokens after it.
    fn use_tree<'a, 'b>(&mut self, mut path: Path, tokens: &'a [&'b str]) -> &'a [&'b str] {
        let (name, alias, rest) = match tokens {
            ["{", ..] => {
                let mut rest = tokens;
                while rest[0] != "}" {
                    rest = if rest[1] == "}" { &rest[1..] } else { self.use_tree(path.clone(), &rest[1..]) };
                }
                return &rest[1..];
            }
            [name, "::", rest @ ..] => {
                path.push((*name).to_owned());
                return self.use_tree(path, rest);
            }
            [name, "as", alias, rest @ ..] => (name, Some(alias), rest),
            [name, rest @ ..] => (name, None, rest),
            [] => return tokens,
        };
        path.extend((*name != "self").then(|| (*name).to_owned()));
        let alias = alias.map_or_else(|| path[path.len() - 1].clone(), |alias| (*alias).to_owned());
        self.aliases.insert(alias, path.clone());
        self.mentions.push(path);
        rest
    }
}

/// An item ends with a semicolon or with its braces.
fn after_item<'a, 'b>(tokens: &'a [&'b str]) -> &'a [&'b str] {
    let mut depth = 0;
    let is_last = |token: &&str| {
        depth += i32::from(*token == "{") - i32::from(*token == "}");
        depth == 0 && matches!(*token, ";" | "}")
    };
    tokens.iter().position(is_last).map_or(&[], |last| &tokens[last + 1..])
}
