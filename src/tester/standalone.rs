//! The stand-alone reproducer of a module, whichever compiler makes its code.

use itertools::Itertools;
use kernels::shrink::Example;

use super::Tester;
use crate::{Case, Standalone, WrongAt, standalone::Compiled};

impl Tester<'_> {
    /// As [`Standalone::new`], for the first lane of each case. With `llc` the reproducer holds what that writes, so
    /// there is none if it fails.
    pub fn standalone(&mut self, title: &str, module: &[Case], wrong: Option<WrongAt>) -> Option<Standalone> {
        let example =
            |case: &Case| Example { kernel: case.kernel.clone(), inputs: case.inputs.values(0, &case.kernel.params) };
        let examples = module.iter().map(example).collect_vec();
        let Some(llvm) = &self.target.llvm else { return Standalone::new(self.target, title, &examples, wrong) };
        let ready: Vec<_> = module.iter().map(|case| self.prepare(case)).try_collect().ok()?;
        let linked = llvm.build(&mut *self.runtime, &mut self.screen, &Self::ir(llvm, &ready)).ok()?;
        let (text, lowered) =
            (lowering::code_text(&linked.code)?, ready.into_iter().map(|ready| ready.lowered).collect());
        Standalone::of_code(
            self.target,
            title,
            &examples,
            Compiled { text, lowered, spare_columns: linked.spare_columns },
            wrong,
        )
    }
}
