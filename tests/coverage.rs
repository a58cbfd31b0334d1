//! Semantic coverage counts only what reached a judged result, and does not depend on how work is divided.

use std::{slice, sync::atomic::AtomicBool};

use enumset::EnumSet;
use generator::Filter;
use kernels::Via;
use reference::ValueClass::*;
use runtime::Runtime;
use ulpfuzz::{
    Baseline, Campaign, Case, Cases, Coverage, Family, Limits, OutDir, Settings, Sighting, Target, TargetSpec, Tester,
};

fn simulator() -> (Target, Box<dyn Runtime>) {
    let spec = TargetSpec::from(Family::PtxSim);
    let runtime = spec.backend().open().unwrap();
    (Target::new(spec, runtime.device().clone(), EnumSet::new()).unwrap(), runtime)
}

fn sightings(text: &str) -> Vec<Sighting> {
    let (test, (target, runtime)) = (kernels::text::parse(text).unwrap().remove(0), simulator());
    Tester::new(&target, runtime).test_with_coverage(&[Case::new(test.kernel, test.inputs)]).unwrap().1
}

fn only(op: &str, ty: &str) -> Filter {
    Filter { ops: vec![op.parse().unwrap()], types: vec![ty.parse().unwrap()] }
}

#[test]
fn an_arm_that_is_not_chosen_does_not_count() {
    let seen = sightings(
        "kernel k(c: bool, a: f32) { n = mul.f32 a, -1.0 \n r = select.f32 c, n, a \n return r }
         run true, 0.0 \n run false, inf",
    );
    assert_eq!(seen[0].reach, [NegativeZero.into(), Zero.into(), Normal.into(), EnumSet::new()]);
    assert_eq!(seen[1].reach[0], NegativeZero | Inf);
}

#[test]
fn an_unjudged_result_does_not_count() {
    let seen = sightings(
        "kernel k(a: f32) { b = abs.f32 a \n r = cvt.inrange.i32 b \n return r } \n run -1.0 \n run inf \n run nan",
    );
    assert_eq!(seen[0].reach[..2], [EnumSet::only(Normal); 2]);
}

#[test]
fn each_element_counts_under_each_rule_that_fired() {
    let seen = sightings("kernel k(a: f16x2) { r = sqrt.f16x2 a \n return r } \n run [inf, -1.0]");
    assert_eq!(seen.iter().map(|seen| seen.rule).collect::<Vec<_>>(), [Via::Split, Via::Promote]);
    assert!(seen.iter().all(|seen| seen.reach[..2] == [Inf | Nan, Inf | Normal]));
}

#[test]
fn what_was_never_reached_is_listed_without_what_cannot_be() {
    let mut coverage = Coverage::new(&simulator().0, &only("abs", "f64"));
    assert_eq!(coverage.never_reached()["abs.f64"], "sign-masks: all");
    coverage.extend(sightings("kernel k(a: f64) { r = abs.f64 a \n return r } \n run -0.0 \n run 1.0 \n run nan"));
    assert_eq!(coverage.never_reached()["abs.f64"], "sign-masks: result=subnormal|inf|snan a=zero|subnormal|inf|snan");
    assert_eq!(coverage.cells().0, 6);
}

#[test]
fn a_campaign_covers_the_same_however_it_is_divided() {
    let target = simulator().0;
    let targets = slice::from_ref(&target);
    let cases = Cases::new(Settings { seed: 3, inputs: 300, ..Settings::default() }, targets).unwrap();
    let covered = |jobs, batch| {
        let (limits, folder) =
            (Limits { time: None, kernels: Some(100), shard: None, jobs, batch }, tempfile::tempdir().unwrap());
        let campaign = Campaign {
            targets,
            cases: &cases,
            against: None,
            baseline: &Baseline::default(),
            limits,
            open: &|_, _| Ok(simulator().1),
            interrupted: &AtomicBool::new(false),
        };
        campaign.run(&mut OutDir::open(folder.path()).unwrap(), &mut |_| {}).unwrap().targets.remove(0).coverage
    };
    let coverage = covered(1, None);
    assert!(coverage.cells().0 > 500, "{:?}", coverage.cells());
    assert_eq!(coverage, covered(3, Some(7)));
}
