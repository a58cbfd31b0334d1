//! The spans of a result hold just the values that the exact judge does not call wrong.

use generator::{Entropy, Filter, Menu, Mix, Offer, Stream, hard_inputs, random_kernel};
use targets::VulkanFeatures;
use ulpfuzz_reference::{Language, Oracle, Verdict};

#[test]
fn spans_agree_with_verdicts_at_their_edges_and_one_bit_away() {
    let menu = Menu::new(Filter::default(), |_| Some(Offer { cost: 1, is_leaf: false })).unwrap();
    let languages = [Language::Ptx, Language::Vulkan(VulkanFeatures::COMMON), Language::Vulkan(VulkanFeatures::FULL)];
    let (mut ranges, mut masks) = (0, 0);
    for case in 0..1_500 {
        let mut entropy = Entropy::seeded(0, Stream::Kernel, case);
        let kernel = random_kernel(&Mix::new(&menu, &mut entropy), Some(1 + case as usize % 3), &mut entropy);
        let inputs = hard_inputs(&kernel, 2, &mut entropy);
        let language = entropy.pick(&languages);
        let (oracle, scalars) = (Oracle::new(&kernel, language), kernel.output_scalars());
        for lane in 0..inputs.lanes() {
            let (row, column) = (inputs.row(lane), entropy.below(scalars.len()));
            let (spans, scalar) = (oracle.legal(&row, column), scalars[column]);
            let mut outputs = oracle.evaluate(&inputs).row(lane);
            let edges = spans
                .iter()
                .flat_map(|span| [span.low, span.high, span.low.wrapping_sub(1), span.high.wrapping_add(1)]);
            let preferred = outputs[column];
            let flipped = (0..scalar.bits()).map(|bit| preferred ^ 1 << bit);
            for bits in edges.chain(flipped).chain([0, scalar.top_bit()]).map(|bits| bits & scalar.mask()) {
                outputs[column] = bits;
                assert_eq!(
                    spans.iter().any(|span| span.contains(bits)),
                    oracle.verdicts(&row, &outputs)[column] != Verdict::Wrong,
                    "{bits:#x} in column {column} for {row:x?} on {language:?}: {spans:x?}\n{kernel}"
                );
            }
            ranges += spans.iter().filter(|span| span.low < span.high).count();
            masks += spans.iter().filter(|span| span.mask != 0 && span.mask != scalar.mask()).count();
        }
    }
    assert!(ranges > 50 && masks > 50, "{ranges} ranges, {masks} masks");
}
