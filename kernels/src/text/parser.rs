//! Tokens to kernels and their run lines.

use enumset::EnumSet;
use rustc_hash::FxHashMap;

use super::{
    Expectation, Position, Test, TextError, UnknownName,
    lexer::{Lexer, Token},
    literal,
    mnemonic::Mnemonic,
};
use crate::{Columns, Constant, Instruction, Kernel, Op, Operand, Shape, Type, Value, Via};

/// The most instructions in a kernel.
pub const MAX_INSTRUCTIONS: usize = 10_000;
/// The most parameters of a kernel, and the most results.
pub const MAX_PARAMS: usize = 1_000;

type Result<T> = std::result::Result<T, TextError>;

/// Reads every kernel of a file, each with its run lines.
pub fn parse(text: &str) -> Result<Vec<Test>> {
    let mut parser = Parser { lexer: Lexer::new(text), values: FxHashMap::default() };
    let mut tests = Vec::new();
    parser.skip_line_ends()?;
    while tests.is_empty() || parser.lexer.token != Token::EndOfFile {
        parser.expect(Token::Word("kernel"), if tests.is_empty() { "`kernel`" } else { "`kernel` or `run`" })?;
        let kernel = parser.kernel()?;
        tests.push(parser.run_lines(kernel)?);
    }
    Ok(tests)
}

struct Parser<'a> {
    lexer: Lexer<'a>,
    values: FxHashMap<&'a str, Value>,
}

/// An operand or literal whose type is not known yet.
struct Term<'a> {
    position: Position,
    written: Written<'a>,
}

enum Written<'a> {
    Name(&'a str),
    Literal(&'a str),
    Vector(Vec<(Position, &'a str)>),
}

impl<'a> Parser<'a> {
    fn kernel(&mut self) -> Result<Kernel> {
        self.values.clear();
        let mut kernel = Kernel { name: self.name("the kernel's name")?.1.to_owned(), ..Kernel::default() };
        self.expect(Token::Mark('('), "`(`")?;
        kernel.params = self.closed_list(')', |parser| {
            let name = parser.name("a parameter's name")?;
            parser.define(name, &mut kernel.names)?;
            parser.expect(Token::Mark(':'), "`:` and the parameter's type")?;
            parser.ty()
        })?;
        self.skip_line_ends()?;
        if self.accept(Token::Word("ftz"))? {
            self.expect(Token::Mark('('), "`(` and the types to flush")?;
            kernel.ftz = self.closed_list(')', |parser| {
                let (position, ty) = (parser.lexer.position, parser.ty()?);
                let format = ty.scalar.format().filter(|_| !ty.is_vector());
                format.ok_or_else(|| position.error("`ftz` takes scalar float types, and covers their vectors"))
            })?;
            self.skip_line_ends()?;
        }
        self.expect(Token::Mark('{'), "`{`")?;
        self.skip_line_ends()?;
        while !self.accept(Token::Word("return"))? {
            self.instruction(&mut kernel)?;
            self.skip_line_ends()?;
        }
        kernel.results = self.list(|parser| {
            let (position, name) = parser.name("the name of a value to return")?;
            parser.lookup(position, name)
        })?;
        self.skip_line_ends()?;
        self.expect(Token::Mark('}'), "`}`")?;
        Ok(kernel)
    }

    fn instruction(&mut self, kernel: &mut Kernel) -> Result<()> {
        let name = self.name("an instruction or `return`")?;
        if kernel.body.len() == MAX_INSTRUCTIONS {
            return Err(name.0.error(format!("a kernel has at most {MAX_INSTRUCTIONS} instructions")));
        }
        self.expect(Token::Mark('='), "`=`")?;
        let (position, text) = self.word("an operation")?;
        let mut mnemonic = Mnemonic::parse(text).map_err(|cause| position.error(cause))?;
        let mut terms = self.list(Self::term)?;

        let extracts = mnemonic.bare.op.shape() == Shape::Part;
        let needed = mnemonic.bare.operand_types().len() + usize::from(extracts);
        if terms.len() != needed {
            // A bad type explains more than the count that follows from it.
            if mnemonic.bare.op == Op::Pack {
                mnemonic.form().map_err(|cause| position.error(cause))?;
            }
            return Err(position.error(format!("`{text}` takes {}, not {}", count(needed, "operand"), terms.len())));
        }
        if let Some(element) = terms.pop_if(|_| extracts) {
            let number = if let Written::Literal(digits) = element.written { digits.parse().ok() } else { None };
            let number = number.ok_or_else(|| element.position.error("expected the number of an element, 0 to 3"))?;
            mnemonic.bare.op = Op::Extract(number);
        }
        if let Some(source) = self.source_type(kernel, &mnemonic, &terms)? {
            mnemonic.bare.source = source;
        }
        let form = mnemonic.form().map_err(|cause| position.error(cause))?.under_ftz(&kernel.ftz);
        let operands = terms.iter().zip(form.operand_types()).map(|(term, ty)| self.operand(kernel, term, ty));
        let operands = operands.collect::<Result<_>>()?;
        let via = self.via()?;
        self.define(name, &mut kernel.names)?;
        kernel.push(Instruction { form, operands, via });
        Ok(())
    }

    /// The source type, where it is left to an operand.
    fn source_type(&self, kernel: &Kernel, mnemonic: &Mnemonic, terms: &[Term]) -> Result<Option<Type>> {
        let (op, shape) = (mnemonic.bare.op, mnemonic.bare.op.shape());
        let term = match shape {
            _ if mnemonic.names_source => return Ok(None),
            Shape::Convert | Shape::Reinterpret | Shape::Part | Shape::Choose => &terms[0],
            Shape::Sign => &terms[1],
            _ => return Ok(None),
        };
        match (&term.written, shape) {
            (Written::Name(name), _) => Ok(Some(kernel.type_of(self.lookup(term.position, name)?))),
            (_, Shape::Sign | Shape::Choose) => Ok(None),
            (_, Shape::Part) => Err(term.position.error("`extract` needs the name of a vector")),
            _ => Err(term.position.error(format!("a literal needs the source's type, as in `{op}.f32.i32`"))),
        }
    }

    fn via(&mut self) -> Result<EnumSet<Via>> {
        if !self.accept(Token::Word("via"))? {
            return Ok(EnumSet::new());
        }
        let rules = self.list(|parser| {
            let (position, word) = parser.word("the name of a lowering rule")?;
            word.parse::<Via>()
                .map_err(|_| position.error(UnknownName::new("lowering rule", word, EnumSet::<Via>::all())))
        })?;
        Ok(rules.into_iter().collect())
    }

    fn run_lines(&mut self, kernel: Kernel) -> Result<Test> {
        let result_types = kernel.result_types();
        let (mut inputs, mut expectations) = (Columns::empty(kernel.input_scalars().len()), Vec::new());
        self.skip_line_ends()?;
        while self.accept(Token::Word("run"))? {
            inputs.push(&self.literals(&kernel.params, "input")?.0);
            if self.accept(Token::Arrow)? {
                let position = self.lexer.position;
                let (results, any_nan) = self.literals(&result_types, "result")?;
                expectations.push(Expectation { lane: inputs.lanes() - 1, position, results, any_nan });
            }
            self.skip_line_ends()?;
        }
        Ok(Test { kernel, inputs, expectations })
    }

    /// One literal of each type, and which of their elements are spelled `nan`.
    fn literals(&mut self, types: &[Type], what: &str) -> Result<(Vec<Constant>, Vec<usize>)> {
        let position = self.lexer.position;
        let at_end = |token| matches!(token, Token::Arrow | Token::EndOfLine | Token::EndOfFile);
        let terms = if at_end(self.lexer.token) { Vec::new() } else { self.list(Self::term)? };
        if !at_end(self.lexer.token) {
            return Err(self.unexpected("`,` or the end of the line"));
        }
        if terms.len() != types.len() {
            return Err(position.error(format!("expected {}, found {}", count(types.len(), what), terms.len())));
        }
        let values = terms.iter().zip(types).map(|(term, &ty)| term.constant(ty)).collect::<Result<_>>()?;
        let elements = terms.iter().zip(types).flat_map(|(term, ty)| (0..ty.elements()).map(|at| term.is_nan(at)));
        Ok((values, elements.enumerate().filter_map(|(column, is_nan)| is_nan.then_some(column)).collect()))
    }

    fn operand(&self, kernel: &Kernel, term: &Term, ty: Type) -> Result<Operand> {
        let Written::Name(name) = term.written else { return Ok(term.constant(ty)?.into()) };
        let value = self.lookup(term.position, name)?;
        match kernel.type_of(value) {
            found if found == ty => Ok(value.into()),
            found => Err(term.position.error(format!("`{name}` has type {found}, but {ty} is needed here"))),
        }
    }

    fn term(&mut self) -> Result<Term<'a>> {
        let position = self.lexer.position;
        let written = match self.lexer.token {
            Token::Mark('[') => {
                self.lexer.advance()?;
                Written::Vector(self.closed_list(']', |parser| parser.atom("a literal"))?)
            }
            Token::Word(word) if !literal::is_literal(word) => Written::Name(self.atom("a name")?.1),
            _ => Written::Literal(self.atom("a name or a literal")?.1),
        };
        Ok(Term { position, written })
    }

    fn lookup(&self, position: Position, name: &str) -> Result<Value> {
        let unknown = || position.error(UnknownName::new("value", name, self.values.keys()));
        self.values.get(name).copied().ok_or_else(unknown)
    }

    fn define(&mut self, (position, name): (Position, &'a str), names: &mut Vec<String>) -> Result<()> {
        if literal::is_literal(name) || name == "via" {
            return Err(position.error(format!("`{name}` is reserved, and cannot name a value")));
        }
        if self.values.insert(name, Value(names.len())).is_some() {
            return Err(position.error(format!("`{name}` is already defined; each value is assigned once")));
        }
        names.push(name.to_owned());
        Ok(())
    }

    fn ty(&mut self) -> Result<Type> {
        let (position, word) = self.word("a type")?;
        word.parse().map_err(|cause| position.error(cause))
    }

    fn name(&mut self, what: &str) -> Result<(Position, &'a str)> {
        match self.lexer.token {
            Token::Word(word) if !word.contains(['.', '-', '+']) => self.atom(what),
            _ => Err(self.unexpected(what)),
        }
    }

    fn word(&mut self, what: &str) -> Result<(Position, &'a str)> {
        if let Token::Word(_) = self.lexer.token { self.atom(what) } else { Err(self.unexpected(what)) }
    }

    fn atom(&mut self, what: &str) -> Result<(Position, &'a str)> {
        let (Token::Word(text) | Token::Number(text)) = self.lexer.token else { return Err(self.unexpected(what)) };
        let position = self.lexer.position;
        self.lexer.advance()?;
        Ok((position, text))
    }

    /// One or more items on one line, with commas between them.
    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.accept(Token::Mark(','))? {
            self.make_room(items.len())?;
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Any number of items up to `close`, on any number of lines.
    fn closed_list<T>(&mut self, close: char, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        self.skip_line_ends()?;
        while !self.accept(Token::Mark(close))? {
            self.make_room(items.len())?;
            items.push(item(self)?);
            let (position, found) = (self.lexer.position, self.lexer.token);
            self.skip_line_ends()?;
            if !self.accept(Token::Mark(','))? && self.lexer.token != Token::Mark(close) {
                return Err(position.error(format!("expected `,` or `{close}`, found {found}")));
            }
            self.skip_line_ends()?;
        }
        Ok(items)
    }

    fn make_room(&self, len: usize) -> Result<()> {
        if len < MAX_PARAMS {
            Ok(())
        } else {
            Err(self.lexer.position.error(format!("a list has at most {MAX_PARAMS} items")))
        }
    }

    fn skip_line_ends(&mut self) -> Result<()> {
        while self.accept(Token::EndOfLine)? {}
        Ok(())
    }

    fn accept(&mut self, token: Token) -> Result<bool> {
        let found = self.lexer.token == token;
        if found {
            self.lexer.advance()?;
        }
        Ok(found)
    }

    fn expect(&mut self, token: Token, what: &str) -> Result<()> {
        if self.accept(token)? { Ok(()) } else { Err(self.unexpected(what)) }
    }

    fn unexpected(&self, what: &str) -> TextError {
        self.lexer.position.error(format!("expected {what}, found {}", self.lexer.token))
    }
}

impl Term<'_> {
    fn constant(&self, ty: Type) -> Result<Constant> {
        match &self.written {
            Written::Name(text) | Written::Literal(text) => {
                literal::constant(text, ty).map_err(|cause| self.position.error(cause))
            }
            Written::Vector(elements) if ty.is_vector() && elements.len() == ty.elements() => {
                let parse = |(position, text): &(Position, &str)| {
                    literal::element(text, ty.scalar).map_err(|cause| position.error(cause))
                };
                let bits: Vec<_> = elements.iter().map(parse).collect::<Result<_>>()?;
                Ok(Constant::from_fn(ty, |at| bits[at]))
            }
            Written::Vector(elements) => {
                Err(self.position.error(format!("expected {ty}, found a vector of {}", elements.len())))
            }
        }
    }

    fn is_nan(&self, element: usize) -> bool {
        match &self.written {
            Written::Name(text) | Written::Literal(text) => text.eq_ignore_ascii_case("nan"),
            Written::Vector(elements) => elements[element].1.eq_ignore_ascii_case("nan"),
        }
    }
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
