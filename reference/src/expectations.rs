//! Checking the results that a file's run lines expect.

use itertools::Itertools;
use kernels::{
    Columns,
    text::{Bits, Test, TextError},
};
use targets::VulkanFeatures;

use crate::{Language, Oracle, Verdict};

/// Checks that each expected result is legal by the kernel language. Where that leaves an instruction to the target,
/// either of PTX and Vulkan may allow the result.
pub fn check_expectations(test: &Test) -> Result<(), TextError> {
    let [ptx, vulkan] =
        [Language::Ptx, Language::Vulkan(VulkanFeatures::FULL)].map(|language| Oracle::new(&test.kernel, language));
    let inputs = test.inputs.gather(test.expectations.iter().map(|expectation| expectation.lane));
    let preferred = ptx.evaluate(&inputs);
    let scalars = test.kernel.output_scalars();
    for (lane, expectation) in test.expectations.iter().enumerate() {
        let mut expected = Columns::single(&expectation.results).row(0);
        for &column in &expectation.any_nan {
            if scalars[column].format().is_some_and(|format| format.is_nan(preferred[column][lane])) {
                expected[column] = preferred[column][lane];
            }
        }
        if expected == preferred.row(lane) {
            continue;
        }
        let [ptx, vulkan] = [&ptx, &vulkan].map(|oracle| oracle.verdicts(&inputs.row(lane), &expected));
        if ptx.into_iter().zip(vulkan).any(|both| both == (Verdict::Wrong, Verdict::Wrong)) {
            let results = preferred.values(lane, &test.kernel.result_types()).into_iter().map(Bits).join(", ");
            return Err(expectation
                .position
                .error(format!("this is not a legal result; the reference gives {results}")));
        }
    }
    Ok(())
}
