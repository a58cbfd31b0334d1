//! A fuzzer's bytes as a kernel and its inputs.

use arbitrary::Unstructured;
use generator::{Entropy, Menu, Mix, Stream, hard_inputs, random_kernel};
use kernels::Kernel;
use lowering::Engine;

use crate::Case;

/// Fewer than a campaign's, since libFuzzer comes back to a kernel that does something new.
const LANES: usize = 128;

/// The case that a libFuzzer artifact stands for, which uses up its `bytes`.
///
/// The mix and the inputs come from seeds, and each later byte decides one choice of the kernel.
pub fn fuzzed_case(bytes: &mut Unstructured, menu: &Menu, engine: &mut Engine) -> arbitrary::Result<Case> {
    let mut seeded = |stream| bytes.arbitrary::<u16>().map(|seed| Entropy::seeded(seed.into(), stream, 0));
    let (mut mix, mut lowerings, mut inputs) =
        (seeded(Stream::Mix)?, seeded(Stream::Lowering)?, seeded(Stream::Inputs)?);
    let mut choices = Entropy::Bytes(Unstructured::new(bytes.bytes(bytes.len())?));
    let kernel = random_kernel(&Mix::new(menu, &mut mix), None, &mut choices);
    let mut kernel = Kernel { name: "fuzzed".to_owned(), ..kernel };
    engine.draw_lowerings(&mut kernel, |end| lowerings.below(end));
    let inputs = hard_inputs(&kernel, LANES, &mut inputs);
    Ok(Case::new(kernel, inputs))
}
