//! Reads the structure of a module: its header, entries, declarations and statements.

use crate::allocate::allocate;
use crate::decode::{Decoder, Dialect};
use crate::error::{Error, Result};
use crate::program::Program;
use crate::syntax::{Cursor, Guard, Kind, Opcode, Operands, Type};
use rustc_hash::FxHashMap;

/// Keeps the counts of lines and registers within 32 bits.
const MAX_TEXT_BYTES: usize = 1 << 28;

/// The entries of a module, by name.
pub fn entries(text: &str) -> Result<FxHashMap<String, Program>> {
    if text.len() > MAX_TEXT_BYTES {
        return Err(Error::unknown(1, format!("a module of more than {MAX_TEXT_BYTES} bytes")));
    }
    let mut cursor = Cursor::new(text);
    let dialect = header(&mut cursor)?;
    let mut entries = FxHashMap::default();
    while cursor.peek().is_some() {
        match cursor.directive()? {
            ".visible" | ".weak" => {}
            ".file" => cursor.skip_line(),
            ".entry" => {
                let (name, line) = (cursor.name()?, cursor.line());
                if entries.insert(name.to_owned(), entry(&mut cursor, dialect)?).is_some() {
                    return Err(Error::invalid(line, format!("`{name}` is declared twice")));
                }
            }
            other => return Err(unknown_directive(&cursor, other)),
        }
    }
    Ok(entries)
}

fn header(cursor: &mut Cursor) -> Result<Dialect> {
    if !cursor.eat_directive(".version") {
        return Err(Error::invalid(cursor.line(), "a module must start with `.version`"));
    }
    let version = cursor.word().split_once('.').and_then(|(major, minor)| major.parse().ok().zip(minor.parse().ok()));
    let version = version.ok_or_else(|| Error::invalid(cursor.line(), "a version is two numbers, such as 7.0"))?;

    if !cursor.eat_directive(".target") {
        return Err(Error::invalid(cursor.line(), "`.target` must follow `.version`"));
    }
    let target = cursor.name()?;
    let sm = target.strip_prefix("sm_").and_then(|number| number.trim_end_matches(['a', 'f']).parse().ok());
    let sm = sm.ok_or_else(|| Error::unknown(cursor.line(), format!("the target `{target}`")))?;
    while cursor.eat(b',') {
        match cursor.name()? {
            "debug" | "texmode_unified" | "texmode_independent" => {}
            other => return Err(Error::unknown(cursor.line(), format!("the target option `{other}`"))),
        }
    }

    if cursor.eat_directive(".address_size") && cursor.count()? != 64 {
        return Err(Error::unknown(cursor.line(), "an address size other than 64"));
    }
    Ok(Dialect { version, sm })
}

/// Reads from after an entry's name to its closing brace.
fn entry(cursor: &mut Cursor, dialect: Dialect) -> Result<Program> {
    let mut decoder = Decoder::new(dialect);
    if cursor.eat(b'(') && !cursor.eat(b')') {
        cursor.list(b')', |cursor| match cursor.directive()? {
            ".param" => parameter(cursor, &mut decoder),
            other => Err(unknown_directive(cursor, other)),
        })?;
    }
    while !cursor.eat(b'{') {
        match cursor.directive()? {
            // Hints for the register allocator, which change no result.
            ".maxntid" | ".reqntid" | ".minnctapersm" | ".maxnreg" => {
                cursor.count()?;
                while cursor.eat(b',') {
                    cursor.count()?;
                }
            }
            other => return Err(unknown_directive(cursor, other)),
        }
    }

    decoder.scopes.open(cursor.line())?;
    let mut operands = Operands::default();
    while decoder.scopes.is_open() {
        statement(cursor, &mut decoder, &mut operands)?;
    }
    let allocation = allocate(&decoder.steps, decoder.scopes.register_count())
        .ok_or_else(|| Error::unknown(cursor.line(), "more than 65,536 registers in use at once"))?;
    Ok(Program { parameters: decoder.scopes.parameter_count(), steps: decoder.steps, allocation })
}

fn statement<'a>(cursor: &mut Cursor<'a>, decoder: &mut Decoder<'a>, operands: &mut Operands<'a>) -> Result<()> {
    if cursor.eat(b'{') {
        return decoder.scopes.open(cursor.line());
    }
    if cursor.eat(b'}') {
        return decoder.scopes.close(&mut decoder.steps);
    }
    if cursor.peek() == Some(b'.') {
        return declaration(cursor, decoder);
    }
    let guard =
        if cursor.eat(b'@') { Some(Guard { when: !cursor.eat(b'!'), predicate: cursor.name()? }) } else { None };
    let (word, line) = (cursor.name()?, cursor.line());
    if guard.is_none() && !word.contains('.') && cursor.eat(b':') {
        return decoder.scopes.declare_label(word, decoder.steps.len(), line);
    }
    let opcode = Opcode::parse(word, line)?;
    operands.read(cursor)?;
    decoder.instruction(guard, opcode, operands)
}

fn declaration<'a>(cursor: &mut Cursor<'a>, decoder: &mut Decoder<'a>) -> Result<()> {
    match cursor.directive()? {
        ".reg" => {
            let ty = declared_type(cursor)?;
            cursor.list(b';', |cursor| {
                let name = cursor.name()?;
                let count = cursor.eat(b'<').then(|| cursor.count()).transpose()?;
                if count.is_some() {
                    cursor.expect(b'>')?;
                }
                decoder.scopes.declare_register(name, count, ty, cursor.line())
            })
        }
        // Later versions use this for the arguments of calls.
        ".param" if decoder.dialect.version <= (1, 4) => {
            parameter(cursor, decoder)?;
            cursor.expect(b';')
        }
        ".pragma" => cursor.list(b';', Cursor::skip_string),
        ".loc" => {
            cursor.skip_line();
            Ok(())
        }
        other => Err(unknown_directive(cursor, other)),
    }
}

/// Reads from after `.param` to the name.
fn parameter<'a>(cursor: &mut Cursor<'a>, decoder: &mut Decoder<'a>) -> Result<()> {
    let ty = declared_type(cursor)?;
    if ty.bits() != 64 || ty.format().is_some() {
        return Err(Error::unknown(cursor.line(), "a parameter that is not a 64-bit address"));
    }
    if cursor.eat_directive(".ptr") {
        cursor.eat_directive(".global");
        if cursor.eat_directive(".align") {
            cursor.count()?;
        }
    }
    decoder.scopes.declare_parameter(cursor.name()?, cursor.line())
}

fn declared_type(cursor: &mut Cursor) -> Result<Type> {
    let directive = cursor.directive()?;
    let declarable = |ty: &Type| match ty.kind() {
        Kind::Float(_) => matches!(*ty, Type::F16 | Type::F16X2 | Type::F32 | Type::F64),
        _ => true,
    };
    Type::parse(&directive[1..]).filter(declarable).ok_or_else(|| unknown_directive(cursor, directive))
}

fn unknown_directive(cursor: &Cursor, directive: &str) -> Error {
    Error::unknown(cursor.line(), format!("the directive `{directive}` in this place"))
}
