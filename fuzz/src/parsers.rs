//! The two parsers, on text that is nearly right.
//!
//! A fuzzer would take long to spell a whole module. So an input is a generated one, with edits, or else plain text.

use std::{cell::RefCell, fmt};

use arbitrary::{Arbitrary, Unstructured};
use generator::Menu;
use kernels::text::{Position, Test, parse};
use lowering::{Engine, Profile, PtxProfile};
use ptx_sim::{Buffer, Module};
use targets::{ENTRY_POINT, GROUP_SIZE};
use ulpfuzz::Case;

/// The bytes that choose the generated kernel.
const KERNEL_BYTES: usize = 24;
/// The size of each buffer: 32 columns for one group of threads.
const SLOTS: usize = 32 * GROUP_SIZE;

thread_local! {
    static ENGINE: RefCell<Option<(Engine, Menu)>> = RefCell::new(PtxProfile::all().next_back().and_then(|newest| {
        let mut engine = Engine::new(Profile::Ptx(newest));
        lowering_check::menu(&mut engine).map(|menu| (engine, menu))
    }));
}

/// One change to a text, whose words are counted from the end, where modules differ most.
#[derive(Clone, Copy)]
enum Edit {
    Remove,
    Copy,
    Insert,
    Replace,
}

/// The rest of `bytes` if the first is even, and otherwise what `print` makes of a random case, with edits.
fn text(bytes: &mut Unstructured, print: impl Fn(&Case, &mut Engine) -> String) -> arbitrary::Result<String> {
    if !bytes.arbitrary::<bool>()? {
        return Ok(String::from_utf8_lossy(bytes.bytes(bytes.len())?).into_owned());
    }
    let mut seed = Unstructured::new(bytes.bytes(bytes.len().min(KERNEL_BYTES))?);
    let valid = ENGINE.with_borrow_mut(|planned| {
        let (engine, menu) = planned.as_mut().ok_or(arbitrary::Error::IncorrectFormat)?;
        Ok(print(&ulpfuzz::fuzzed_case(&mut seed, menu, engine)?, engine))
    })?;
    let mut words: Vec<_> = valid.split_inclusive(|c: char| !c.is_alphanumeric()).map(str::as_bytes).collect();
    words.reverse();
    while !bytes.is_empty() && !words.is_empty() {
        let at = bytes.choose_index(words.len())?;
        match *bytes.choose(&[Edit::Remove, Edit::Copy, Edit::Insert, Edit::Replace])? {
            Edit::Remove => drop(words.remove(at)),
            Edit::Copy => words[at] = *bytes.choose(&words)?,
            Edit::Insert => words.insert(at, word(bytes)?),
            Edit::Replace => words[at] = word(bytes)?,
        }
    }
    words.reverse();
    Ok(String::from_utf8_lossy(&words.concat()).into_owned())
}

fn word<'a>(bytes: &mut Unstructured<'a>) -> arbitrary::Result<&'a [u8]> {
    let length = bytes.int_in_range(1..=32)?;
    bytes.bytes(bytes.len().min(length))
}

/// Text for the `.ulp` parser.
pub struct Ulp(String);

impl<'a> Arbitrary<'a> for Ulp {
    fn arbitrary(bytes: &mut Unstructured<'a>) -> arbitrary::Result<Self> {
        text(bytes, |case, _| case.test(0).to_string()).map(Self)
    }
}

impl Ulp {
    /// Parses the text, and checks its expected results.
    ///
    /// # Panics
    ///
    /// If what was read does not print as text that reads the same.
    pub fn check(self) {
        let placeless = |mut test: Test| {
            test.expectations.iter_mut().for_each(|expectation| expectation.position = Position::default());
            test
        };
        for test in parse(&self.0).unwrap_or_default().into_iter().map(placeless) {
            _ = reference::check_expectations(&test);
            let printed = test.to_string();
            let again = parse(&printed).unwrap_or_else(|error| panic!("{error}, in\n{printed}"));
            assert_eq!(again.into_iter().map(placeless).collect::<Vec<_>>(), [test], "in\n{printed}");
        }
    }
}

/// Text for the PTX simulator.
pub struct Ptx(String);

impl<'a> Arbitrary<'a> for Ptx {
    fn arbitrary(bytes: &mut Unstructured<'a>) -> arbitrary::Result<Self> {
        let print = |case: &Case, engine: &mut Engine| match engine
            .lower(&case.kernel)
            .map(|lowered| lowering::emit(engine.profile(), &[&lowered]))
        {
            Ok(targets::Code::Ptx(text)) => text,
            _ => String::new(),
        };
        text(bytes, print).map(Self)
    }
}

impl Ptx {
    /// Parses the text, and runs it if it is a module. Any error is a right answer.
    pub fn check(self) {
        let Ok(module) = Module::parse(&self.0) else { return };
        let inputs: Vec<_> = (0..SLOTS as u64).map(|slot| slot.wrapping_mul(0x9e37_79b9_7f4a_7c15)).collect();
        _ = module.launch(
            ENTRY_POINT,
            1,
            GROUP_SIZE,
            &mut [Buffer::ReadOnly(&inputs), Buffer::Writable(&mut [0; SLOTS])],
        );
    }
}

impl fmt::Debug for Ulp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Debug for Ptx {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
