//! Checking kernels from a user's own test, in one call.

use std::fmt;

use enumset::EnumSet;
use itertools::Itertools;
use kernels::text::{Test, parse};
use reference::{Tally, check_expectations};

use crate::{Case, Error, Mismatch, Outcome, Settings, Status, Target, TargetSpec, Tester};

/// Why [`verify`] did not pass. `Debug` prints the message as it is, since that is what a failed test shows.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Unverified {
    /// The kind of cause, as the command's exit status.
    pub status: Status,
    /// The cause: for a wrong result, the input and both results.
    pub message: String,
}

impl fmt::Debug for Unverified {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl From<Error> for Unverified {
    fn from(error: Error) -> Self {
        Self { status: error.status(), message: error.to_string() }
    }
}

/// Runs the kernels in `source`, the text of a `.ulp` file, on `target`, written as for `--target`. Each gets its run
/// lines and generated hard inputs, which are the same every time.
///
/// It passes only if every kernel ran, had results that could be judged, and had none wrong. The device is opened in
/// this process, so a driver that crashes or hangs takes the test with it.
///
/// ```
/// let kernel = "kernel halve(x: f16) {\n r = mul.f16 x, 0.5\n return r\n}";
/// let tally = ulpfuzz::verify("ptx-sim,arch=sm_80", kernel)?;
/// assert!(tally.exact > 1_000);
/// # Ok::<(), ulpfuzz::Unverified>(())
/// ```
pub fn verify(target: &str, source: &str) -> Result<Tally, Unverified> {
    let in_source = |cause| Error::Text("source".into(), cause);
    let tests = parse(source).map_err(in_source)?;
    tests.iter().try_for_each(check_expectations).map_err(in_source)?;

    let spec: TargetSpec = target.parse().map_err(Error::Usage)?;
    let runtime = spec.backend().open().map_err(|cause| spec.missing(cause))?;
    let target = Target::new(spec, runtime.device().clone(), EnumSet::new())?;
    let (mut tester, mut tally) = (Tester::new(&target, runtime), Tally::default());
    for tests in tests.chunks(target.usual_batch()) {
        let cases = tests.iter().map(with_hard_inputs).collect_vec();
        for (case, outcome) in cases.iter().zip(tester.test(&cases)?) {
            tally += passed(case, outcome, &target).map_err(|(status, cause)| Unverified {
                status,
                message: format!("kernel {} on {target}: {cause}", case.kernel.name),
            })?;
        }
    }
    Ok(tally)
}

fn with_hard_inputs(test: &Test) -> Case {
    let Settings { seed, inputs: count, .. } = Settings::default();
    Case::new(test.kernel.clone(), test.inputs.clone()).with_hard_inputs(count, seed)
}

fn passed(case: &Case, outcome: Outcome, target: &Target) -> Result<Tally, (Status, String)> {
    let idle = |cause: &dyn fmt::Display| Err((Status::NothingJudged, format!("nothing was judged: {cause}")));
    match outcome {
        Outcome::Ran(outputs, judgement) => match judgement.wrong.first() {
            Some(&place) => {
                Err((Status::Finding, format!("wrong-result\n{}", Mismatch::new(case, &outputs, place, target.rules))))
            }
            None if judgement.tally.judged() == 0 => idle(&"the target promises nothing of its results"),
            None => Ok(judgement.tally),
        },
        Outcome::Failed(fault) => Err((Status::Finding, format!("{}\n{}", fault.kind, fault.log))),
        Outcome::Unsupported(cause) => idle(&cause),
        Outcome::Unsimulated(what) => idle(&format_args!("beyond the simulator: {what}")),
        Outcome::Skipped => idle(&"it was not run"),
    }
}
