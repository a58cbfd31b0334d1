//! The reference's time for each operation, with and without wide vectors: `cargo bench -p ulpfuzz-reference`.

use std::{hint::black_box, time::Instant};

use generator::{Entropy, Stream, hard_inputs};
use itertools::Itertools;
use kernels::{Form, Format, Modifier, Op, Scalar};
use softfloat::InstructionSet;
use ulpfuzz_reference::{Language, Oracle};

const LANES: usize = 1_024;

/// The best of several timings, in nanoseconds for a lane.
fn time(form: Form, set: InstructionSet) -> f64 {
    let kernel = form.kernel();
    let oracle = Oracle::new(&kernel, Language::Ptx);
    let tables =
        (0..64).map(|table| hard_inputs(&kernel, LANES, &mut Entropy::seeded(0, Stream::Inputs, table))).collect_vec();
    let once = |_| {
        let started = Instant::now();
        set.force(|| tables.iter().for_each(|inputs| drop(black_box(oracle.evaluate(inputs)))));
        started.elapsed().as_nanos() as f64 / (tables.len() * LANES) as f64
    };
    (0..7).map(once).fold(f64::MAX, f64::min)
}

fn main() {
    let (float, integer) = (Scalar::Float(Format::F32), Scalar::Signed(32));
    let each_op = Op::all().filter_map(|op| {
        let on_floats = Form::new(op, float);
        [on_floats, on_floats.with(Modifier::Approx), Form::new(op, integer)]
            .into_iter()
            .find(|form| form.check().is_ok())
    });
    let others =
        ["add.sat.f32", "mul.i32", "cmp.lt.i32", "cvt.f16.f32", "cvt.i32.f32", "cvt.f32.i32", "cvt.sat.u8.i32"];
    let forms = each_op.unique_by(|form| form.op.name()).chain(others.map(|form| form.parse().unwrap()));
    let sets = InstructionSet::available();
    println!("{:<24}{}", "ns a lane", sets.iter().map(|set| format!("{:>10}", format!("{set:?}"))).join(""));
    for form in forms {
        println!("{:<24}{}", form.to_string(), sets.iter().map(|&set| format!("{:>10.2}", time(form, set))).join(""));
    }
}
