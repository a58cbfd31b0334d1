//! The top level of a file: its definitions, and what they refer to.

use std::ops::Range;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Reading, function,
    lexer::{self, Token},
    marks::Marks,
    syntax::{Cursor, NamedTypes},
};
use crate::text::{Position, TextError};

/// A file of LLVM IR.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Module {
    /// The functions that it defines, in order. There is at least one.
    pub functions: Vec<Function>,
    text: String,
}

/// A definition.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Function {
    /// What follows the `@`, with any quotes.
    pub name: String,
    /// What it computes, or why it is outside the subset.
    pub reading: Result<Reading, TextError>,
    /// Its bytes in the file.
    span: Range<usize>,
    /// What stands in for it when it is left out: a declaration, if metadata or a global names it.
    stand_in: String,
}

impl Module {
    /// The file as it was written, less the definitions of all but `functions`.
    pub fn text_with(&self, functions: &[&Function]) -> String {
        let kept: FxHashSet<_> = functions.iter().map(|function| function.span.start).collect();
        let (mut text, mut copied) = (String::new(), 0);
        for function in self.functions.iter().filter(|function| !kept.contains(&function.span.start)) {
            let before = &self.text[copied..function.span.start];
            text.extend([if before.trim().is_empty() { "" } else { before }, &function.stand_in]);
            copied = function.span.end;
        }
        text + &self.text[copied..]
    }
}

/// What a function may refer to.
#[derive(Default)]
pub struct Scope<'a> {
    pub types: NamedTypes<'a>,
    /// The attribute groups, by names such as `#0`.
    pub groups: FxHashMap<&'a str, Marks<'a>>,
    /// What the braces of each metadata node hold.
    pub metadata: FxHashMap<&'a str, Cursor<'a>>,
    /// The functions that metadata calls kernels.
    pub kernels: FxHashSet<&'a str>,
    pub is_big_endian: bool,
}

/// The parts of a definition.
pub struct Definition<'a> {
    pub define: Token<'a>,
    /// From the linkage to the return type.
    pub before_name: Cursor<'a>,
    /// With its `@`.
    pub name: &'a str,
    pub params: Cursor<'a>,
    pub attributes: Cursor<'a>,
    pub body: Cursor<'a>,
    /// The bytes up to the end of the parameters, and up to the end of the body.
    ends: [usize; 2],
}

impl<'a> Definition<'a> {
    /// `file` stands after `define`.
    fn split(define: Token<'a>, file: &mut Cursor<'a>) -> super::Result<Self> {
        let end = |mut cursor: Cursor| cursor.tree().0.last().map_or(0, Token::end);
        let before_name = file.until(|rest| rest.peek().starts_with('@') || rest.peek() == "define");
        if !file.peek().starts_with('@') {
            return Err(file.expected("the function's name"));
        }
        let (name, header_end, params) = (file.take(), end(*file), file.brackets("(")?);
        let attributes = file.until(|rest| ["{", "define", "declare", "attributes"].contains(&rest.peek()));
        let (ends, body) = ([header_end, end(*file)], file.brackets("{")?);
        Ok(Self { define, before_name, name, params, attributes, body, ends })
    }

    fn declaration(&self, text: &str) -> String {
        // A declaration takes few of the linkages, and needs none of what comes before its type.
        let mut from_type = self.before_name;
        Marks::read(&mut from_type);
        from_type.0.first().map_or_else(String::new, |ty| format!("declare {}\n", &text[ty.start..self.ends[0]]))
    }
}

/// Reads every function of a file. One that is outside the subset is no error: see [`Function::reading`].
pub fn parse(text: &str) -> Result<Module, TextError> {
    let start = Position { line: 1, column: 1 };
    if text.starts_with("BC") && text.contains('\0') {
        return Err(start.error("this is bitcode; make text of it with llvm-dis"));
    }
    // Joined files have a byte-order mark in the middle, which LLVM would refuse.
    let text = text.replace('\u{feff}', "");
    let tokens = lexer::tokens(&text)?;
    let (mut scope, mut definitions, mut mentioned) = (Scope::default(), Vec::new(), FxHashSet::default());
    let mut file = Cursor(&tokens);
    while let Some(&first) = file.0.first() {
        let (tree, after) = (file.tree(), file);
        match (first.text, after.peek(), after.ahead(1)) {
            ("define", ..) => {
                definitions.push(Definition::split(first, &mut file).map_err(|cause| first.position.error(cause))?);
            }
            ("attributes", name, "=") => {
                file.split(2);
                let group = file.brackets("{").map_err(|cause| first.position.error(cause))?;
                scope.groups.insert(name, Marks::read_all(group));
            }
            ("datalayout", "=", value) => scope.is_big_endian = value.split(['"', '-']).contains(&"E"),
            (name, "=", "!") => {
                let mut node = after;
                node.split(2);
                scope.metadata.extend(node.brackets("{").map(|node| (name, node)));
            }
            (name, "=", "type") => {
                file.split(2);
                scope.types.insert(name, file);
            }
            _ => {
                let names = tree.texts().filter(|text| text.starts_with('@'));
                if tree.texts().tuple_windows().any(|words: (_, _, _, _)| words == ("!\"kernel\"", ",", "i32", "1")) {
                    scope.kernels.extend(tree.texts().find(|text| text.starts_with('@')));
                }
                mentioned.extend(names);
            }
        }
    }
    if definitions.is_empty() {
        return Err(start.error("no function is defined: expected LLVM IR with a `define`"));
    }
    let function = |definition: &Definition| Function {
        name: definition.name[1..].to_owned(),
        reading: function::read(definition, &scope),
        span: definition.define.start..definition.ends[1],
        stand_in: if mentioned.contains(definition.name) { definition.declaration(&text) } else { String::new() },
    };
    let functions = definitions.iter().map(function).collect();
    Ok(Module { functions, text })
}
