//! The fast path may only ever accept what the exact judge accepts.

use enumset::EnumSet;
use generator::{Entropy, Filter, Menu, Mix, Offer, Stream, hard_inputs, random_kernel};
use kernels::Columns;
use targets::VulkanFeatures;
use ulpfuzz_reference::{Freedom, Language, Llvm, Oracle, Place, Rules, Verdict};

#[test]
fn both_paths_find_the_same_wrong_results() {
    let menu = Menu::new(Filter::default(), |_| Some(Offer { cost: 1, is_leaf: false })).unwrap();
    let languages = [
        Language::Ptx,
        Language::Vulkan(VulkanFeatures::COMMON),
        Language::Vulkan(VulkanFeatures::FULL),
        Language::Llvm(Llvm::new(14)),
        Language::Llvm(Llvm::new(22)),
        Language::Llvm(Llvm { driver: Some(VulkanFeatures::COMMON), ..Llvm::new(22) }),
    ];
    let (mut wrong, mut allowed) = (0, 0);
    for case in 0..3_000 {
        let mut entropy = Entropy::seeded(0, Stream::Kernel, case);
        let kernel = random_kernel(&Mix::new(&menu, &mut entropy), Some(1 + case as usize % 8), &mut entropy);
        let inputs = hard_inputs(&kernel, 64, &mut entropy);
        let language = entropy.pick(&languages);
        let denied = EnumSet::<Freedom>::all().iter().filter(|_| case % 4 == 0 && entropy.one_in(3)).collect();
        let oracle = Oracle::new(&kernel, Rules { language, denied });

        // What some device gives, with a bit flipped here and there.
        let behaviours = Oracle::new(&kernel, language).habitual_outputs(&inputs);
        let mut outputs: Columns = behaviours[entropy.below(behaviours.len())].clone();
        for (column, scalar) in kernel.output_scalars().into_iter().enumerate() {
            outputs[column].iter_mut().step_by(2).for_each(|bits| *bits ^= 1 << entropy.below(scalar.bits() as usize));
        }

        let places = |lane| {
            let verdicts = oracle.verdicts(&inputs.row(lane), &outputs.row(lane)).into_iter().enumerate();
            verdicts.filter(|(_, verdict)| *verdict == Verdict::Wrong).map(move |(column, _)| Place { lane, column })
        };
        let judgement = oracle.judge(&inputs, &outputs);
        assert_eq!(
            judgement.wrong,
            (0..inputs.lanes()).flat_map(places).collect::<Vec<_>>(),
            "{language:?} {denied:?}\n{kernel}"
        );
        assert_eq!(judgement.tally.total(), (inputs.lanes() * outputs.columns().len()) as u64);
        assert!(
            !denied.is_empty() || judgement.wrong.iter().all(|place| place.lane % 2 == 0),
            "{language:?}\n{kernel}"
        );
        (wrong, allowed) = (wrong + judgement.tally.wrong, allowed + judgement.tally.allowed());
    }
    assert!(wrong > 20_000 && allowed > 2_000, "{wrong} wrong, {allowed} allowed");
}
