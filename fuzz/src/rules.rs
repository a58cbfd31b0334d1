//! The engine's rules against the reference, with no device.

use std::{cell::RefCell, fmt};

use arbitrary::{Arbitrary, Unstructured};
use generator::Menu;
use lowering::{Engine, Lowered, Profile};
use lowering_check::{check_drawn, profiles};
use reference::Oracle;
use ulpfuzz::{Case, Sighting};

use crate::counters;

thread_local! {
    /// Planning takes far longer than an input, and would count as the coverage of the first to need it.
    static ENGINES: RefCell<Vec<(Engine, Menu)>> = {
        let planned = |mut engine| lowering_check::menu(&mut engine).map(|menu| (engine, menu));
        RefCell::new(profiles::all().into_iter().map(Engine::new).filter_map(planned).collect())
    };
}

/// Plans every profile. Call it before fuzzing starts.
pub fn init() {
    ENGINES.with(|_| ());
}

/// A profile, and a kernel with its inputs. It prints as a `.ulp` test.
pub struct Input {
    engine: usize,
    case: Case,
}

impl<'a> Arbitrary<'a> for Input {
    fn arbitrary(bytes: &mut Unstructured<'a>) -> arbitrary::Result<Self> {
        ENGINES.with_borrow_mut(|engines| {
            let chosen = bytes.choose_index(engines.len())?;
            let (engine, menu) = &mut engines[chosen];
            Ok(Self { engine: chosen, case: ulpfuzz::fuzzed_case(bytes, menu, engine)? })
        })
    }
}

impl Input {
    /// Lowers the kernel.
    ///
    /// # Panics
    ///
    /// If that fails, or if the target may then give a result that is illegal for the kernel.
    pub fn check(self) {
        let (Case { kernel, inputs, .. }, language) = (&self.case, profiles::language(&self.profile()));
        let lowered = ENGINES.with_borrow_mut(|engines| engines[self.engine].0.lower(kernel));
        let lowered: Lowered = lowered.unwrap_or_else(|cause| panic!("{cause}"));
        let oracle = Oracle::new(kernel, language);
        let unjudged = oracle.judge(inputs, &oracle.evaluate(inputs)).unjudged;
        counters::report(Sighting::all(kernel, &lowered, &oracle.reach(inputs, &unjudged)));
        check_drawn(kernel, &lowered, language, inputs).unwrap_or_else(|fault| panic!("{fault}"));
        lowering::emit(&self.profile(), &[&lowered]);
    }

    fn profile(&self) -> Profile {
        ENGINES.with_borrow(|engines| *engines[self.engine].0.profile())
    }
}

impl fmt::Debug for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "# Profile: {:?}\n{}", self.profile(), self.case)
    }
}
