//! Guards, labels, branches and calls.

use super::Decoder;
use crate::body::{Call, Parameter, Signature};
use crate::error::Result;
use crate::program::{Action, EXIT, RETURN, Register};
use crate::scopes::Variable;
use crate::syntax::{Mnemonic, Modifier, Opcode, Operand, Term};

/// A predicate, and the value at which it lets a thread through.
pub type Condition = Option<(Register, bool)>;

impl<'a> Decoder<'a> {
    pub fn label(&mut self, name: &'a str, line: u32) -> Result<()> {
        self.products.clear();
        self.scopes.declare_label(name, self.steps.len(), line)
    }

    /// Runs the steps that `body` adds only in the threads that meet `condition`.
    pub(super) fn guarded(&mut self, condition: Condition, body: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let Some((predicate, when)) = condition else { return body(self) };
        let skip = self.steps.len();
        self.branch(Some((predicate, !when)), EXIT);
        body(self)?;
        self.steps[skip].action = Action::Branch { target: self.steps.len(), when: !when };
        self.products.clear();
        Ok(())
    }

    /// `bra`, `ret` and `exit`.
    pub(super) fn jump(&mut self, condition: Condition, op: &mut Opcode, args: &[Operand<'a>]) -> Result<()> {
        op.require(op.types().is_empty())?;
        if op.mnemonic != Mnemonic::Exit {
            op.take(Modifier::Uni);
        }
        match (op.mnemonic, args) {
            (Mnemonic::Bra, [Operand::Term(Term::Name(label))]) => self.scopes.use_label(label, self.steps.len()),
            (Mnemonic::Bra, _) => return Err(self.invalid("`bra` takes one label")),
            _ => self.check_count(args, 0)?,
        }
        self.branch(condition, if op.mnemonic == Mnemonic::Ret { RETURN } else { EXIT });
        Ok(())
    }

    fn branch(&mut self, condition: Condition, target: usize) {
        let (predicate, when) = condition.unzip();
        self.push(Action::Branch { target, when: when.unwrap_or(true) }, None, predicate.as_slice());
    }

    pub(super) fn trap(&mut self, op: &Opcode, args: &[Operand]) -> Result<()> {
        op.require(op.types().is_empty())?;
        self.push(Action::Trap, None, &[]);
        self.check_count(args, 0)
    }

    pub(super) fn call(&mut self, op: &mut Opcode, args: &[Operand<'a>]) -> Result<()> {
        op.require(op.types().is_empty())?;
        op.take(Modifier::Uni);
        let (results, rest) = match args {
            [Operand::List(results), rest @ ..] => (results.as_slice(), rest),
            _ => (&[][..], args),
        };
        let (callee, arguments) = match rest {
            [Operand::Term(Term::Name(callee))] => (*callee, &[][..]),
            [Operand::Term(Term::Name(callee)), Operand::List(arguments)] => (*callee, arguments.as_slice()),
            _ => return Err(self.unknown("a call that is not of a function by its name")),
        };
        let signature = Signature { results: self.arguments(results)?, parameters: self.arguments(arguments)? };
        if signature.results.iter().any(|result| signature.parameters.contains(result)) {
            return Err(self.unknown("a call whose result is also an argument"));
        }
        self.calls.push(Call { at: self.steps.len(), callee, signature });
        // The callee's steps will take this one's place.
        self.push(Action::Trap, None, &[]);
        self.products.clear();
        Ok(())
    }

    fn arguments(&self, terms: &[Term]) -> Result<Vec<Parameter>> {
        let parameter = |term: &Term| match term.name().and_then(|name| self.scopes.variable(name)) {
            Some(Variable::Parameter(parameter)) => Ok(parameter),
            _ => Err(self.unknown("an argument that is not a `.param` variable")),
        };
        terms.iter().map(parameter).collect()
    }
}
