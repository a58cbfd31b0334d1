//! What the `cargo fuzz` targets call.
//!
//! `ULPFUZZ_TARGET` names the target, by default `ptx-sim`. `ULPFUZZ_OUT` names the folder for findings.

use std::{cell::RefCell, env, fmt, path::PathBuf, process, sync::OnceLock};

use arbitrary::{Arbitrary, Unstructured};
use enumset::EnumSet;
use generator::{Entropy, Mix, Stream, hard_inputs, random_kernel};
use kernels::Kernel;

use crate::{Case, Cases, Error, Family, Finding, OutDir, Settings, Target, TargetSpec, Tester};

/// Fewer than a campaign's, since libFuzzer comes back to a kernel that does something new.
const LANES: usize = 256;

/// The target, which stays open for the life of the process.
struct Session {
    tester: Tester<'static>,
    cases: Cases,
}

impl Session {
    fn open() -> Result<Self, Error> {
        static TARGET: OnceLock<Target> = OnceLock::new();
        let spec: TargetSpec = match env::var("ULPFUZZ_TARGET") {
            Ok(text) => text.parse().map_err(|cause| Error::Usage(format!("ULPFUZZ_TARGET: {cause}")))?,
            Err(_) => Family::PtxSim.into(),
        };
        let runtime = spec.backend().open().map_err(|cause| spec.missing(cause))?;
        let target = Target::new(spec, runtime.device().clone(), EnumSet::new())?;
        let target = TARGET.get_or_init(|| target);
        Ok(Self {
            tester: Tester::new(target, runtime),
            cases: Cases::new(Settings::default(), std::slice::from_ref(target))?,
        })
    }

    /// An error is no fault of the input at hand, so it ends the process and leaves no artifact.
    fn with<T>(action: impl FnOnce(&mut Self) -> Result<T, Error>) -> T {
        // Never dropped, since drivers cannot be called while the process is ending.
        thread_local!(static SESSION: &'static RefCell<Session> = Box::leak(Box::new(RefCell::new(or_exit(Session::open())))));
        fn or_exit<T>(result: Result<T, Error>) -> T {
            result.unwrap_or_else(|error| {
                eprintln!("error: {error}");
                process::exit(error.status() as i32)
            })
        }
        SESSION.with(|session| or_exit(action(&mut session.borrow_mut())))
    }
}

/// Opens the target, or ends the process with the reason. Call it before fuzzing starts.
pub fn init() {
    Session::with(|_| Ok(()));
}

/// A case made from a fuzzer's bytes. It prints as a `.ulp` test.
pub struct FuzzCase(Case);

impl<'a> Arbitrary<'a> for FuzzCase {
    fn arbitrary(bytes: &mut Unstructured<'a>) -> arbitrary::Result<Self> {
        let mut entropy = Entropy::Bytes(Unstructured::new(bytes.bytes(bytes.len())?));
        Ok(Session::with(|session| {
            let mix =
                Mix::new(&session.cases.menus[0], &mut Entropy::seeded(entropy.below(1 << 16) as u64, Stream::Mix, 0));
            let mut inputs = Entropy::seeded(entropy.below(1 << 16) as u64, Stream::Inputs, 0);
            let mut kernel = Kernel { name: "fuzzed".to_owned(), ..random_kernel(&mix, None, &mut entropy) };
            session.tester.engine.draw_lowerings(&mut kernel, |end| end - 1 - entropy.below(end));
            Ok(Self(Case { inputs: hard_inputs(&kernel, LANES, &mut inputs), kernel }))
        }))
    }
}

impl fmt::Debug for FuzzCase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.0.test(0))
    }
}

/// Runs a case on the target.
///
/// # Panics
///
/// On a finding, once its folder is written: that is how libFuzzer hears of it.
pub fn differential(case: FuzzCase) {
    let found = Session::with(|session| {
        let batch = [case.0];
        let outcomes = session.tester.test(&batch)?;
        let Some(finding) = Finding::investigate(&mut session.tester, &batch, 0, &outcomes[0])? else {
            return Ok(None);
        };
        let out = env::var_os("ULPFUZZ_OUT").map_or_else(|| PathBuf::from("ulpfuzz.out"), PathBuf::from);
        Ok(Some((OutDir::open(&out).and_then(|mut out| out.write_finding(&finding)), finding)))
    });
    if let Some((folder, finding)) = found {
        eprintln!("DEDUP_TOKEN: {}\n{}", finding.record.id, finding.reduced);
        panic!(
            "{}",
            folder.map_or_else(
                |error| format!("the finding was not saved: {error}"),
                |folder| format!("saved in {}", folder.display())
            )
        );
    }
}
