//! Writing kernels in Rust.

use std::cell::RefCell;

use crate::{Constant, Form, Instruction, Kernel, Op, Operand, Predicate, Type, Value};

/// Builds a kernel an instruction at a time, taking each one's types from its operands.
///
/// The methods take `&self`, so that calls nest as expressions do. A `u64` may stand for an operand whose type follows
/// from another's: it is then the bits of every element.
#[derive(Debug)]
pub struct Builder(RefCell<Kernel>);

/// An operand, or bits that become a literal of the type that their position needs.
pub trait Argument: Copy {
    /// The operand, given the type that its position needs.
    fn typed(self, ty: Type) -> Operand;
}

impl Argument for Operand {
    fn typed(self, _: Type) -> Operand {
        self
    }
}

impl Argument for u64 {
    fn typed(self, ty: Type) -> Operand {
        Constant::splat(ty, self).into()
    }
}

macro_rules! binary {
    ($($name:ident $op:ident)*) => {$(
        #[doc = concat!("`", stringify!($name), " a, b`.")]
        pub fn $name(&self, a: Operand, b: impl Argument) -> Operand {
            let ty = self.type_of(a);
            self.push(Form::new(Op::$op, ty), [a, b.typed(ty)])
        }
    )*};
}

impl Builder {
    /// Starts a kernel with these parameters.
    pub fn new(params: &[Type]) -> Self {
        Self(RefCell::new(Kernel { params: params.to_vec(), ..Kernel::default() }))
    }

    /// The parameters.
    pub fn params(&self) -> Vec<Operand> {
        (0..self.0.borrow().params.len()).map(|at| Value(at).into()).collect()
    }

    /// The number of parameters and instructions so far.
    pub fn value_count(&self) -> usize {
        self.0.borrow().value_count()
    }

    /// The type of an operand.
    pub fn type_of(&self, operand: Operand) -> Type {
        self.0.borrow().type_of(operand)
    }

    /// The instruction that computed an operand, if one did.
    pub fn definition(&self, operand: Operand) -> Option<Instruction> {
        self.0.borrow().definition(operand.value()?).cloned()
    }

    /// Appends an instruction.
    pub fn append(&self, instruction: Instruction) -> Operand {
        self.0.borrow_mut().push(instruction).into()
    }

    /// Appends `form` applied to `operands`.
    pub fn push(&self, form: Form, operands: impl IntoIterator<Item = Operand>) -> Operand {
        self.append(Instruction::new(form, operands))
    }

    /// An unmodified operation on one operand.
    pub fn unary(&self, op: Op, a: Operand) -> Operand {
        self.push(Form::new(op, self.type_of(a)), [a])
    }

    binary!(add Add sub Sub mul Mul and And or Or xor Xor shl Shl shr Shr);

    /// `cmp.predicate a, b`.
    pub fn cmp(&self, predicate: Predicate, a: Operand, b: impl Argument) -> Operand {
        let ty = self.type_of(a);
        self.push(Form::new(Op::Cmp(predicate), ty), [a, b.typed(ty)])
    }

    /// `select condition, a, b`, of the type of `b`.
    pub fn select(&self, condition: Operand, a: impl Argument, b: Operand) -> Operand {
        let ty = self.type_of(b);
        self.push(Form::new(Op::Select, ty), [condition, a.typed(ty), b])
    }

    /// `a` converted to `ty`, which takes no instruction if it has that type already.
    pub fn cvt(&self, ty: Type, a: Operand) -> Operand {
        self.change_type(Op::Cvt, ty, a)
    }

    /// The bits of `a` as `ty`, which takes no instruction if it has that type already.
    pub fn bitcast(&self, ty: Type, a: Operand) -> Operand {
        self.change_type(Op::Bitcast, ty, a)
    }

    fn change_type(&self, op: Op, ty: Type, a: Operand) -> Operand {
        let source = self.type_of(a);
        if source == ty { a } else { self.push(Form::new(op, ty).from(source), [a]) }
    }

    /// The bits of `a` as unsigned integers.
    pub fn bits(&self, a: Operand) -> Operand {
        self.bitcast(self.type_of(a).unsigned(), a)
    }

    /// One element of `a`. A scalar stands for all of its elements.
    pub fn extract(&self, a: Operand, element: u8) -> Operand {
        let source = self.type_of(a);
        if source.is_vector() { self.push(Form::new(Op::Extract(element), source.scalar).from(source), [a]) } else { a }
    }

    /// The vector of `elements`, or the one element itself.
    pub fn pack(&self, elements: &[Operand]) -> Operand {
        let ty = self.type_of(elements[0]).scalar.times(elements.len() as u8);
        if ty.is_vector() { self.push(Form::new(Op::Pack, ty), elements.iter().copied()) } else { elements[0] }
    }

    /// The kernel that returns `results`.
    pub fn finish(self, results: &[Operand]) -> Kernel {
        // Only a value can be returned, so a literal is copied into one.
        let copy = |literal: Operand| {
            let ty = self.type_of(literal);
            self.0.borrow_mut().push(match ty.scalar {
                crate::Scalar::Bool => Instruction::new(Form::new(Op::Or, ty), [literal; 2]),
                _ => Instruction::new(Form::new(Op::Bitcast, ty), [literal]),
            })
        };
        let results = results.iter().map(|result| result.value().unwrap_or_else(|| copy(*result))).collect();
        Kernel { results, ..self.0.into_inner() }
    }
}

impl Form {
    /// The kernel that applies this form to its parameters.
    pub fn kernel(self) -> Kernel {
        let builder = Builder::new(&self.operand_types());
        let result = builder.push(self, builder.params());
        Kernel { name: self.op.name().to_owned(), ..builder.finish(&[result]) }
    }
}
