//! On the AMDGPU simulator, a result is wrong only if it is so under every reading of what AMD leaves open.
//!
//! The compiler's authors know their chips, so they may rely on more than the manuals say: on the very bits of an
//! approximation, for one.

use itertools::Itertools;
use kernels::Columns;
use lowering::Lowered;
use reference::{Judgement, Oracle, Place, Verdict};
use runtime::{Failure, Runtime};
use rustc_hash::FxHashSet;
use targets::Code;

use super::{Loaded, Outcome, Ready, Tester};
use crate::Error;

/// The lanes of one rerun, whose outputs come back once for each reading.
const LANES: usize = 1024;

impl Tester<'_> {
    /// [`excuse`], for the kernel at this place in the module that was last compiled.
    pub(super) fn under_every_reading(&mut self, at: usize, ready: &Ready, outcome: Outcome) -> Result<Outcome, Error> {
        let Outcome::Ran(outputs, mut judgement) = outcome else { return Ok(outcome) };
        let module = self.amdgpu.as_ref().filter(|_| !judgement.wrong.is_empty());
        let Some(alone) = module.and_then(|module| module.only(at)) else {
            return Ok(Outcome::Ran(outputs, judgement));
        };
        let (runtime, oracle) = (&mut *self.runtime, Oracle::new(&ready.case.kernel, self.target.rules));
        let loaded = runtime.load(&Code::Amdgpu(alone));
        match loaded
            .and_then(|()| excuse(runtime, &ready.lowered, &oracle, [&ready.case.inputs, &outputs], &mut judgement))
        {
            Ok(()) => Ok(Outcome::Ran(outputs, judgement)),
            Err(Failure::Lost(cause)) => Err(self.target.spec.missing(cause)),
            Err(failure) => Ok(Outcome::Unsimulated(format!("under another reading of the manuals: {failure}"))),
        }
    }
}

/// Makes unjudged each wrong result of the one loaded kernel that is not wrong under some other reading.
pub(crate) fn excuse(
    runtime: &mut dyn Runtime,
    lowered: &Lowered,
    oracle: &Oracle,
    [inputs, outputs]: [&Columns; 2],
    judgement: &mut Judgement,
) -> Result<(), Failure> {
    let mut standing: FxHashSet<_> = judgement.wrong.iter().copied().collect();
    for lanes in judgement.wrong.iter().map(|place| place.lane).sorted().dedup().collect_vec().chunks(LANES) {
        let inputs = inputs.gather(lanes.iter().copied());
        let loaded = Loaded { kernels: vec![(lowered, &inputs)], spare_columns: 0 };
        // Judging a wrong result is slow, and readings mostly agree.
        let mut judged = FxHashSet::default();
        for other in loaded.run_otherwise(runtime)?.into_iter().flat_map(|(_, outputs)| outputs) {
            for (at, &lane) in lanes.iter().enumerate() {
                let places = (0..other.columns().len()).map(|column| Place { lane, column });
                let is_new = |place: &Place| {
                    let bits = other[place.column][at];
                    bits != outputs[place.column][lane] && standing.contains(place) && judged.insert((*place, bits))
                };
                let changed = places.filter(is_new).collect_vec();
                if !changed.is_empty() {
                    let verdicts = oracle.verdicts(&inputs.row(at), &other.row(at));
                    changed
                        .iter()
                        .filter(|place| verdicts[place.column] != Verdict::Wrong)
                        .for_each(|place| _ = standing.remove(place));
                }
            }
        }
    }
    judgement.withdraw(|place| !standing.contains(place));
    Ok(())
}
