//! Just enough of a reader for the LLVM IR that clang prints: one symbol or one instruction a line.

use std::collections::HashMap;

/// Linkages by which a definition is not the program's one public copy.
const LOCAL_LINKAGES: [&str; 3] = ["private", "internal", "appending"];

pub struct Module<'a> {
    /// The whole text, in order.
    pub pieces: Vec<Piece<'a>>,
    by_name: HashMap<&'a str, usize>,
}

/// A symbol's whole text, or any other single line.
#[derive(Clone, Copy)]
pub struct Piece<'a> {
    pub kind: Kind,
    /// As it is written after `@`, with any quotes. Empty for [`Kind::Other`].
    pub name: &'a str,
    pub text: &'a str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Function,
    Declaration,
    /// A variable or an alias.
    Global,
    Other,
}

impl<'a> Module<'a> {
    pub fn parse(mut text: &'a str) -> Self {
        let (mut pieces, mut by_name) = (Vec::new(), HashMap::new());
        while !text.is_empty() {
            let (kind, end) = match text.as_bytes() {
                [b'@', ..] => (Kind::Global, "\n"),
                _ if text.starts_with("define ") => (Kind::Function, "\n}\n"),
                _ if text.starts_with("declare ") => (Kind::Declaration, "\n"),
                _ => (Kind::Other, "\n"),
            };
            let (own, rest) = text.split_at(text.find(end).map_or(text.len(), |at| at + end.len()));
            let name = references(own).next().filter(|_| kind != Kind::Other);
            by_name.extend(name.map(|(name, _)| (name, pieces.len())));
            pieces.push(Piece {
                kind,
                name: name.map_or("", |(name, _)| name),
                text: own,
            });
            text = rest;
        }
        Self { pieces, by_name }
    }

    pub fn get(&self, name: &str) -> Option<Piece<'a>> {
        self.by_name.get(name).map(|&index| self.pieces[index])
    }

    pub fn exports(&self, name: &str) -> bool {
        self.get(name).is_some_and(Piece::is_exported)
    }

    /// What a library would have to define.
    pub fn undefined(&self) -> impl Iterator<Item = &'a str> {
        let provided = ["llvm.", "__offload_", "__ubsan_"];
        let missing = self.pieces.iter().filter(move |piece| {
            let provided = provided.iter().any(|start| piece.name.starts_with(start));
            piece.is_undefined() && !piece.is_local_memory() && !provided
        });
        missing.map(|piece| piece.name)
    }

    /// An image is a whole program, so what it hides and does not use can go.
    pub fn with_hidden_functions_internal(&self) -> String {
        let is_hidden = |piece: &Piece| {
            let is_kernel = piece.has("ptx_kernel") || piece.has("amdgpu_kernel");
            piece.kind == Kind::Function && piece.has("hidden") && !is_kernel
        };
        let rewrite = |piece: &Piece| match piece.text.split_once(" hidden ") {
            Some((_, rest)) if is_hidden(piece) => {
                format!("define internal {rest}")
            }
            _ => piece.text.into(),
        };
        self.pieces.iter().map(rewrite).collect()
    }
}

impl<'a> Piece<'a> {
    pub fn first_line(self) -> &'a str {
        self.text.lines().next().unwrap_or_default()
    }

    /// Whether `keyword` is among those before a function's name or a variable's type.
    pub fn has(self, keyword: &str) -> bool {
        let words = words(self.first_line()).skip(1);
        words
            .take_while(|word| !word.starts_with('@') && !["global", "constant"].contains(word))
            .any(|word| word == keyword)
    }

    pub fn is_undefined(self) -> bool {
        self.kind == Kind::Declaration
            || self.kind == Kind::Global && (self.has("external") || self.has("extern_weak"))
    }

    pub fn is_exported(self) -> bool {
        !self.is_undefined() && !LOCAL_LINKAGES.iter().any(|linkage| self.has(linkage))
    }

    pub fn is_local_memory(self) -> bool {
        self.kind == Kind::Global && self.has("addrspace(3)")
    }

    /// A function's name and parameter list, from the `@` to the closing bracket.
    pub fn signature(self) -> Option<&'a str> {
        words(self.first_line()).find(|word| word.starts_with('@'))
    }

    pub fn parameters(self) -> Option<impl Iterator<Item = &'a str>> {
        let list = self.signature()?.get(self.name.len() + 1..)?;
        Some(split(list.strip_prefix('(')?.strip_suffix(')')?, ','))
    }
}

/// Each `@name` outside of strings, and whether a call or a parameter list follows it.
pub fn references(mut text: &str) -> impl Iterator<Item = (&str, bool)> {
    let string_length = |text: &str| text[1..].find('"').map_or(text.len(), |at| at + 2);
    std::iter::from_fn(move || {
        text = &text[text.find(['@', '"'])?..];
        while text.starts_with('"') {
            text = &text[string_length(text)..];
            text = &text[text.find(['@', '"'])?..];
        }
        text = &text[1..];
        let ends = |c: char| !c.is_ascii_alphanumeric() && !"-$._".contains(c);
        let (name, rest) = text.split_at(match text.starts_with('"') {
            true => string_length(text),
            false => text.find(ends).unwrap_or(text.len()),
        });
        text = rest;
        Some((name, rest.starts_with('(')))
    })
}

/// Gives symbols new names, and so too the comdats that are named after them.
pub fn rename(module: &str, names: &HashMap<&str, String>) -> String {
    let mut renamed = String::new();
    for line in module.split_inclusive('\n') {
        let comdat = line.strip_prefix('$').and_then(|it| it.split(' ').next());
        let mut done = 0;
        for name in comdat.into_iter().chain(references(line).map(|it| it.0)) {
            if let Some(new) = names.get(name) {
                let start = name.as_ptr().addr() - line.as_ptr().addr();
                renamed.extend([&line[done..start], new]);
                done = start + name.len();
            }
        }
        renamed += &line[done..];
    }
    renamed
}

/// Splits at each `separator` that is outside of all brackets and strings.
pub fn split(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let (mut depth, mut quoted) = (0, false);
    let parts = text.split(move |c| {
        match c {
            '"' => quoted = !quoted,
            '(' | '[' | '{' | '<' if !quoted => depth += 1,
            ')' | ']' | '}' | '>' if !quoted => depth -= 1,
            _ => {}
        }
        c == separator && depth == 0 && !quoted
    });
    parts.map(str::trim).filter(|part| !part.is_empty())
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    split(text, ' ')
}

/// The type of a parameter that is a pointer to a copy.
pub fn type_passed_by_value(parameter: &str) -> Option<&str> {
    words(parameter).find_map(|word| word.strip_prefix("byval(")?.strip_suffix(')'))
}
