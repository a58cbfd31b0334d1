//! One definition: its statements in turn, and the kernel that they make.

use std::cell::RefCell;

use enumset::EnumSet;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Result, Signature, Ty,
    body::{Body, Named},
    data::{Code, Data},
    header::Header,
    marks::Marks,
    memory::{Address, Base, Cell, Index, Memory},
    mode::Mode,
    module::{Definition, Scope},
    syntax::Cursor,
};
use crate::{
    Format, Kernel, Operand, Scalar, Value,
    text::{MAX_INSTRUCTIONS, MAX_PARAMS, TextError, literal::is_literal},
};

/// A function that is within the subset.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reading {
    /// What it computes. Integers are unsigned.
    pub kernel: Kernel,
    /// How it is called.
    pub signature: Signature,
    /// Whether the kernel may be poison where the function is not, as with `undef` and `freeze`. That only leaves
    /// results unjudged, unless poison is held against whoever wrote the function.
    pub overstates_poison: bool,
}

pub fn read<'a>(definition: &Definition<'a>, scope: &'a Scope<'a>) -> std::result::Result<Reading, TextError> {
    let in_header = |cause: String| definition.define.position.error(cause);
    let statements = statements(definition.body);
    let header = Header::read(definition, scope).map_err(in_header)?;
    let mut signature = header.signature().map_err(in_header)?;
    let mut body = start(&header, scope, &statements).map_err(in_header)?;
    let (returns, mut returned) = (&header.returns, None);
    for (at, mut statement) in statements.iter().copied().enumerate() {
        let position = statement.0[0].position;
        let next = statements.get(at + 1).map_or("", Cursor::peek);
        let mut read = || match (statement.peek(), statement.ahead(1)) {
            _ if returned.is_some() => Err("it has branches".to_owned()),
            _ if body.code.out.value_count() > MAX_INSTRUCTIONS => Err(too_long()),
            (_, ":") => Ok(()),
            (record, _) if record.starts_with("#dbg_") => Ok(()),
            ("br", "label") if statement.ahead(2).strip_prefix('%') == Some(next) => Ok(()),
            ("ret", ty) => {
                statement.take();
                let value = if ty == "void" { None } else { Some(body.typed(&mut statement)?) };
                let data = value.map(|value| body.restricted(value, &returns.marks)?.data()).transpose()?;
                let data = returned.insert(data.unwrap_or(Data { ty: Ty::Void, pieces: Vec::new() }));
                if data.ty == returns.ty { Ok(()) } else { Err(format!("it must return a `{}`", returns.ty)) }
            }
            (name, "=") => {
                statement.split(2);
                let value = body.instruction(statement)?.ok_or("this instruction has no result")?;
                body.define(name, value)
            }
            _ => body.instruction(statement).map(|_| ()),
        };
        read().map_err(|cause| position.error(cause))?;
    }
    let returned = returned.ok_or_else(|| in_header("it has no `ret`".to_owned()))?;
    signature.loads = body.memory.loads.iter().filter_map(Cell::access).collect();
    signature.stores = body.memory.stores.iter().filter_map(Cell::access).collect();
    signature.thread = body.memory.thread;
    signature.flushing = body.mode.halves();
    finish(body, signature, returned, definition.name).map_err(in_header)
}

fn too_long() -> String {
    format!("a kernel has at most {MAX_INSTRUCTIONS} instructions, and {MAX_PARAMS} parameters and results")
}

/// Cuts a body into labels and instructions, however it is laid out in lines.
fn statements(mut body: Cursor) -> Vec<Cursor> {
    const ENDING: [&str; 7] = ["ret", "br", "switch", "indirectbr", "unreachable", "invoke", "callbr"];
    const UNNAMED: [&str; 8] = ["store", "fence", "atomicrmw", "cmpxchg", "call", "tail", "musttail", "notail"];
    let is_start = |rest: Cursor| {
        let is_named = rest.peek().starts_with('%') && rest.ahead(1) == "=";
        is_named
            || rest.ahead(1) == ":"
            || ENDING.iter().chain(&UNNAMED).contains(&rest.peek())
            || rest.peek().starts_with("#dbg_")
    };
    let statement = || {
        let mut rest = (!body.is_empty()).then_some(body)?;
        if rest.ahead(1) == ":" {
            return Some(body.split(2));
        }
        rest.split(if rest.ahead(1) == "=" { 2 } else { 0 });
        rest.split(usize::from(rest.ahead(1) == "call"));
        rest.tree();
        rest.until(is_start);
        Some(body.split(body.0.len() - rest.0.len()))
    };
    std::iter::from_fn(statement).collect()
}

/// Starts a kernel that has a parameter for each of the function's, and for each load.
fn start<'a>(header: &Header<'a>, scope: &'a Scope<'a>, statements: &[Cursor<'a>]) -> Result<Body<'a>> {
    let loaded = statements.iter().copied().filter_map(|mut load| {
        load.split(if load.ahead(1) == "=" { 2 } else { 0 });
        load.eat("load").then(|| Marks::read(&mut load))?;
        load.ty(&scope.types).ok()
    });
    let inputs = header.params.iter().map(|param| param.ty.clone()).chain(loaded).flat_map(|ty| ty.pieces());
    let inputs = inputs.take(MAX_PARAMS + 1).collect_vec();
    if header.params.len().max(inputs.len()) > MAX_PARAMS {
        return Err(too_long());
    }
    let code = Code::new(&inputs);
    let mut body = Body {
        unclaimed: code.out.params().into_iter(),
        code,
        scope,
        mode: Mode::new(&header.attributes)?,
        values: FxHashMap::default(),
        names: FxHashMap::default(),
        memory: Memory::default(),
        contraction: RefCell::default(),
    };
    for (at, param) in header.params.iter().enumerate() {
        let value = match &param.ty {
            Ty::Pointer(_) => Named::Address(Address { base: Base::Param(at), bytes: Index::default() }),
            ty => {
                let data = body.claim(ty.clone())?;
                body.restricted(Named::Data(body.input(data, EnumSet::new())), &param.marks)?
            }
        };
        body.define(&param.name, value)?;
    }
    Ok(body)
}

/// A name of IR, with its sigil, as one of the kernel language.
fn identifier(name: &str) -> String {
    let word: String = name
        .trim_matches(['%', '@', '"'])
        .chars()
        .take(200)
        .map(|c| if c.is_ascii_alphanumeric() { c } else { '_' })
        .collect();
    let is_keyword = is_literal(&word) || ["kernel", "run", "return", "via", "ftz"].contains(&&word[..]);
    if is_keyword || !word.starts_with(|c: char| c.is_ascii_alphabetic()) { format!("v{word}") } else { word }
}

fn finish(body: Body, signature: Signature, returned: Data, name: &str) -> Result<Reading> {
    let stored = body.memory.stores.iter().filter(|cell| cell.access().is_some()).map(|cell| &cell.data);
    let results = [&returned].into_iter().chain(stored).flat_map(|data| data.pieces.clone()).collect_vec();
    if results.is_empty() {
        return Err("it returns and stores nothing".to_owned());
    }
    let results = body.code.unless_undefined(results);
    let Code { out, overstated, overstates_poison, .. } = body.code;
    let mut kernel = Kernel { name: identifier(name), ..out.finish(&results) };
    if kernel.body.len() > MAX_INSTRUCTIONS || results.len() > MAX_PARAMS {
        return Err(too_long());
    }

    let mut taken = FxHashSet::default();
    for value in (0..kernel.value_count()).map(Value) {
        let mut name = body.names.get(&value).map_or(format!("t{}", value.0), |name| identifier(name));
        while !taken.insert(name.clone()) {
            name = format!("{name}_{}", value.0);
        }
        kernel.names.push(name);
    }

    let mut keep = kernel.live();
    let overstates_poison = overstates_poison.get() || overstated.into_inner().iter().any(|value| keep[value.0]);
    // A load of what is known already has no input.
    keep[..signature.params.iter().map(|param| param.ty.pieces().len()).sum()].fill(true);
    let loaded = body.memory.loads.iter().flat_map(|cell| &cell.data.pieces).filter_map(Operand::value);
    loaded.for_each(|value| keep[value.0] = true);
    let mut kernel = kernel.retain(&keep);

    let occurs = |format| {
        kernel
            .body
            .iter()
            .any(|step| [step.form.ty, step.form.source].iter().any(|ty| ty.scalar == Scalar::Float(format)))
    };
    kernel.ftz = Format::ARITHMETIC.into_iter().filter(|&format| body.mode.flushes(format) && occurs(format)).collect();
    // The conversions that stand for poison know nothing of the mode.
    kernel.body.iter_mut().for_each(|step| step.form = step.form.under_ftz(&kernel.ftz));
    Ok(Reading { kernel, signature, overstates_poison })
}
