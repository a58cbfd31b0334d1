//! Functions that a user wrote in LLVM IR, which the compiler gets as they are.

use std::sync::Arc;

use itertools::Itertools;
use kernels::{
    Columns, Kernel,
    ll::{self, Reading},
};
use lowering::{Engine, Function, IrModule, Lowered, Machine, Unsupported};
use targets::ENTRY_POINT;

use crate::Case;

/// One function of a `.ll` file, which is within the subset.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Written {
    file: Arc<ll::Module>,
    at: usize,
    reading: Arc<Reading>,
}

/// The case of a function, with no inputs yet.
impl From<Written> for Case {
    fn from(written: Written) -> Self {
        let kernel = written.kernel().clone();
        Self { inputs: Columns::empty(kernel.input_scalars().len()), kernel, written: Some(written) }
    }
}

impl Written {
    /// Each function of a file, or its name and why it is outside the subset.
    pub fn all(file: ll::Module) -> Vec<Result<Self, (String, kernels::text::TextError)>> {
        let file = Arc::new(file);
        let written = |(at, function): (usize, &ll::Function)| match function.reading.clone() {
            Ok(reading) => Ok(Self { file: file.clone(), at, reading: Arc::new(reading) }),
            Err(cause) => Err((function.name.clone(), cause)),
        };
        file.functions.iter().enumerate().map(written).collect()
    }

    /// What it computes.
    pub fn kernel(&self) -> &Kernel {
        &self.reading.kernel
    }

    pub(crate) fn name(&self) -> &str {
        &self.function().name
    }

    pub(crate) fn is_beside(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.file, &other.file)
    }

    fn function(&self) -> &ll::Function {
        &self.file.functions[self.at]
    }

    /// Checks that the engine's version of LLVM has all that it uses, and that it can be called on `machine`.
    pub(crate) fn admit(&self, engine: &mut Engine, machine: Machine) -> Result<Lowered, Unsupported> {
        if self.name() == ENTRY_POINT && matches!(machine, Machine::Nvptx(..)) {
            return Err(Unsupported::Function(format!("`{ENTRY_POINT}` is the name of ulpfuzz's entry point")));
        }
        machine.check_call(&self.reading.signature, &self.file.text_with(&[self.function()]))?;
        engine.admit(self.kernel())
    }

    /// The module of some functions of one file.
    pub(crate) fn module<'a>(functions: &[(&Self, &'a Lowered)]) -> IrModule<'a> {
        let kept = functions.iter().map(|(written, _)| written.function()).collect_vec();
        let text = functions.first().map(|(first, _)| first.file.text_with(&kept)).unwrap_or_default();
        let function = |&(written, lowered): &(&Self, &'a Lowered)| Function {
            name: written.name().to_owned(),
            signature: written.reading.signature.clone(),
            lowered,
        };
        IrModule { text, functions: functions.iter().map(function).collect() }
    }
}
