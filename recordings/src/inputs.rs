//! Hard inputs for an instruction, from the generator.

use generator::{Entropy, Stream, hard_inputs};
use itertools::Itertools;
use kernels::{Kernel, Type, text};
use ptx_sim::Form;

use crate::probe::kernel_type;

/// The inputs that a form runs on. They are most of a recording's size, and integers have fewer hard cases.
const FLOAT_LANES: usize = 1024;
const INTEGER_LANES: usize = 256;

/// The text of a kernel that has the form's sources as its parameters, and the form's hard cases as its own.
pub fn model(form: &Form) -> String {
    let (sources, result) = (form.sources.iter().copied().map(kernel_type).collect_vec(), kernel_type(form.results[0]));
    let parameters = sources.iter().enumerate().map(|(index, ty)| format!("a{index}: {ty}")).join(", ");
    let all = (0..sources.len()).map(|index| format!("a{index}")).join(", ");
    let kernel = |body: &str, returned: &str| format!("kernel model({parameters}) {{\n{body}\nreturn {returned}\n}}\n");

    let operation = match form.text.split('.').next().unwrap_or_default() {
        "cvt" => format!("cvt.{} a0", sources[0].of(result.scalar)),
        "rcp" => format!("div.{result} 1.0, a0"),
        "mad" => format!("fma.{result} {all}"),
        name => format!("{name}.{result} {all}"),
    };
    // Where kernels have no such operation, the inputs are hard values that are aimed at nothing.
    Some(kernel(&format!("r = {operation}"), "r"))
        .filter(|aimed| parse(aimed).is_some())
        .unwrap_or_else(|| kernel("", &all))
}

/// A column for each parameter of a [`model`], with the elements of a pair packed.
pub fn columns(model: &str) -> Vec<u64> {
    let kernel = parse(model).expect("a model is a valid kernel");
    let lanes = if kernel.params[0].scalar.is_float() { FLOAT_LANES } else { INTEGER_LANES };
    let drawn = hard_inputs(&kernel, lanes, &mut Entropy::seeded(0, Stream::Inputs, 0));
    let mut elements = drawn.columns().iter();
    let packed = |ty: &Type| {
        let mut column = vec![0; lanes];
        for (index, element) in (0..).zip(elements.by_ref().take(ty.elements())) {
            column.iter_mut().zip(element).for_each(|(slot, value)| *slot |= value << (index * ty.scalar.bits()));
        }
        column
    };
    kernel.params.iter().flat_map(packed).collect()
}

fn parse(source: &str) -> Option<Kernel> {
    Some(text::parse(source).ok()?.pop()?.kernel)
}
