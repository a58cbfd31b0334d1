//! Sweeps of a device that is wrong on a few inputs.

use std::sync::atomic::AtomicBool;

use enumset::EnumSet;
use reference::ValueClass;
use runtime::{Device, Failure, Runtime};
use targets::Code;
use ulpfuzz::{Family, Sweep, SweepError, SweepPlan, SweepTable, Target, TargetSpec, Worst};

type Fault = fn(u64, u64) -> Result<u64, Failure>;

/// The simulator, with each result of a unary operation passed through a function of the input and the result.
struct Faulty(Box<dyn Runtime>, Fault);

impl Runtime for Faulty {
    fn device(&self) -> &Device {
        self.0.device()
    }

    fn load(&mut self, code: &Code) -> Result<(), Failure> {
        self.0.load(code)
    }

    fn run(&mut self, lanes: usize, inputs: &[u64], output_columns: usize) -> Result<Vec<u64>, Failure> {
        let outputs = self.0.run(lanes, inputs, output_columns)?;
        // A slot holds two words.
        let word = |input: u64, output: u64| self.1(input & 0xffff_ffff, output & 0xffff_ffff);
        let slot = |(&input, output)| Ok(word(input, output)? | word(input >> 32, output >> 32)? << 32);
        inputs.iter().zip(outputs).map(slot).collect()
    }
}

fn sweep(op: &str, fault: Fault) -> (SweepTable, Result<(), SweepError>) {
    let spec = TargetSpec::from(Family::PtxSim);
    let simulator = || spec.backend().open().unwrap();
    let target = Target::new(spec.clone(), simulator().device().clone(), EnumSet::new()).unwrap();
    let plan = SweepPlan {
        target: &target,
        jobs: 2,
        open: &|_, _| Ok(Box::new(Faulty(simulator(), fault))),
        interrupted: &AtomicBool::new(false),
    };
    let mut table = SweepTable::default();
    let ending = Sweep::new(op.parse().unwrap(), EnumSet::new()).unwrap().run(plan, &mut table, |_| {});
    (table, ending)
}

#[test]
fn single_wrong_results_are_found_with_their_classes_and_distances() {
    let (table, ending) = sweep("neg.f16", |input, output| {
        Ok(match input {
            0x0002 => 0x0001,
            0xfbff => output - 2,
            _ => output,
        })
    });
    ending.unwrap();
    let total = table.total();
    assert_eq!((total.tally.total(), total.tally.wrong), (65_536, 2));
    // From -2 to +1 smallest subnormals.
    assert_eq!(total.worst, Some(Worst { ulps: 3, input: vec![0x0002] }));
    assert_eq!(total.wrong.unwrap().inputs[0].elements(), [0x0002]);
    assert_eq!(table.rows[&vec![ValueClass::Normal]].worst, Some(Worst { ulps: 2, input: vec![0xfbff] }));
}

#[test]
fn an_estimate_within_its_bound_is_allowed_and_measured() {
    let (table, _) = sweep("exp2.approx.f16", |input, output| Ok(output + u64::from(input == 0x3b00)));
    let total = table.total();
    assert_eq!((total.tally.wrong, total.worst), (0, Some(Worst { ulps: 1, input: vec![0x3b00] })));
}

#[test]
fn poison_has_no_error() {
    let (table, _) = sweep("cvt.inrange.u8.f16", |input, output| Ok(if input == 0x7c00 { 100 } else { output }));
    assert!(table.total().tally.unjudged > 0);
    assert_eq!(table.total().worst, None);
}

#[test]
fn a_crash_ends_the_sweep_and_keeps_the_results_so_far() {
    let (table, ending) =
        sweep("neg.f16", |input, output| if input == 0x8000 { Err(Failure::Hung) } else { Ok(output) });
    assert!(matches!(ending, Err(SweepError::Failed(Failure::Hung))));
    assert!((1..65_536).contains(&table.total().tally.exact));
}
