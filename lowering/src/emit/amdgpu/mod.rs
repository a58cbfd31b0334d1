//! Calls for the functions that `llc` has compiled to AMDGPU assembly: each column is linked to its home.

mod convention;

use convention::{Registers, Word};
use kernels::{
    Modifier, Scalar, Type,
    ll::{Access, Param, Signature, Ty},
};
use targets::{AmdgpuModule, Call, Code, Datum, Denormals, FloatMode, Generation, Gfx, Home, Link};

use crate::{Function, LinkError, Linked, layout::elements};

pub fn link(version: u32, chip: Gfx, assembly: &str, functions: &[Function]) -> Result<Linked, LinkError> {
    let (mut calls, mut columns) = (Vec::new(), [0, 0]);
    for function in functions {
        calls.push(call(version, chip, function, columns).ok_or_else(|| LinkError::unlike(function))?);
        columns = [columns[0] + function.lowered.input_columns(), columns[1] + function.lowered.output_columns()];
    }
    Ok(Linked { code: Code::Amdgpu(AmdgpuModule { chip, assembly: assembly.to_owned(), calls }), spare_columns: 0 })
}

/// Whether it is known how a function takes and returns values of these types.
pub fn can_pass(version: u32, chip: Gfx, params: &[Type], results: &[Type]) -> bool {
    let fit = |mut registers: Registers, types: &[Type]| {
        types.iter().all(|&ty| registers.assign(&Ty::from(ty).into()).is_some())
    };
    fit(Registers::of_arguments(version, chip, true), params) && fit(Registers::of_results(version, chip), results)
}

/// The call of a function whose inputs and outputs start at these columns.
fn call(version: u32, chip: Gfx, function: &Function, [first_input, first_output]: [usize; 2]) -> Option<Call> {
    let (signature, kernel) = (&function.signature, &function.lowered.kernel);
    let has =
        |wanted: &dyn Fn(&str, &str) -> bool| signature.attributes.iter().any(|(name, value)| wanted(name, value));
    if has(&|name, value| {
        name == "target-cpu" && value != chip.to_string()
            || value.contains("+wavefrontsize64") && chip.generation() >= Generation::Gfx11
    }) {
        return None;
    }
    let mut registers = Registers::of_arguments(version, chip, !has(&|name, _| name.starts_with("amdgpu-no-")));
    let (mut inputs, mut pointers, mut end) = (Vec::new(), Vec::new(), 0u64);
    for (at, param) in signature.params.iter().enumerate() {
        let words = if signature.is_kernel { kernel_argument(param, &mut end)? } else { registers.assign(param)? };
        match param.ty.address_space() {
            None => inputs.extend(words),
            Some(0 | 1 | 4) => {
                pointers.extend(links(Datum::Address(at.try_into().ok()?), 0, 64, &mut words.into_iter())?)
            }
            // Those of other spaces are narrower.
            Some(_) => return None,
        }
    }
    let mut outputs = Registers::of_results(version, chip).assign(&signature.returns)?;
    for (words, accesses) in [(&mut inputs, &signature.loads), (&mut outputs, &signature.stores)] {
        for &Access { param, ref ty, offset, .. } in accesses {
            let buffer = param.try_into().ok()?;
            words.extend(in_memory(ty, offset, |offset| Home::Buffer(buffer, offset))?);
        }
    }
    Some(Call {
        name: function.name.trim_matches('"').to_owned(),
        mode: if signature.is_kernel { None } else { Some(mode(signature)?) },
        inputs: [pointers, column_links(&kernel.params, first_input, inputs)?].concat(),
        outputs: column_links(&kernel.result_types(), first_output, outputs)?,
    })
}

/// The words of the argument that follows the `end` of those before.
fn kernel_argument(param: &Param, end: &mut u64) -> Option<Vec<Word>> {
    let start = end.next_multiple_of(param.ty.align());
    *end = start + param.ty.size();
    in_memory(if param.ty.address_space().is_some() { &Ty::Int(64) } else { &param.ty }, start, Home::Arguments)
}

fn in_memory(ty: &Ty, start: u64, home: impl Fn(u32) -> Home) -> Option<Vec<Word>> {
    let elements = ty.elements();
    // A vector of `i1` is packed into bits there.
    if ty.scalar().is_none() && elements.iter().any(|&(_, scalar)| scalar == Scalar::Bool) {
        return None;
    }
    let offsets = elements
        .into_iter()
        .flat_map(|(offset, scalar)| (0..scalar.bits().div_ceil(32)).map(move |word| offset + 4 * u64::from(word)));
    offsets
        .map(|offset| Some(Word { home: home(start.checked_add(offset)?.try_into().ok()?), widening: None }))
        .collect()
}

/// Pairs the elements of values, which lie in the columns from `first` on, with their words.
fn column_links(types: &[Type], first: usize, words: Vec<Word>) -> Option<Vec<Link>> {
    let (mut words, mut all) = (words.into_iter(), Vec::new());
    for element in elements(types) {
        all.extend(links(
            Datum::Column(first + element.column),
            element.shift as u32,
            element.scalar.bits(),
            &mut words,
        )?);
    }
    words.next().is_none().then_some(all)
}

fn links(datum: Datum, shift: u32, bits: u32, words: &mut impl Iterator<Item = Word>) -> Option<Vec<Link>> {
    let link = |low| {
        words.next().map(|Word { home, widening }| Link {
            datum,
            shift: shift + low,
            bits: bits.min(32),
            home,
            widening,
        })
    };
    (0..bits).step_by(32).map(link).collect()
}

/// The mode that a function's attributes tell its caller to set.
fn mode(signature: &Signature) -> Option<FloatMode> {
    let is_on = |wanted: &str| !signature.attributes.iter().any(|(name, value)| name == wanted && value == "false");
    let [single, half_and_double] = signature.flushing?.map(|halves| Denormals {
        flush_operands: halves.contains(Modifier::FtzIn),
        flush_results: halves.contains(Modifier::FtzOut),
    });
    Some(FloatMode { single, half_and_double, ieee: is_on("amdgpu-ieee"), dx10_clamp: is_on("amdgpu-dx10-clamp") })
}
