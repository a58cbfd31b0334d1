//! An entry point, and float controls, for the functions that `llc` has compiled to SPIR-V.

use itertools::Itertools;
use kernels::Scalar;
use rspirv::{
    binary::Assemble,
    dr::{self, Operand},
    spirv::{Capability, Decoration, LinkageType, Op, Word},
};
use targets::{Code, VulkanFeatures};

use super::{
    frame::Frame,
    module::{Module, ids},
    slot,
};
use crate::{
    Function, LinkError, Linked,
    layout::{Element, elements},
};

pub fn link(features: &VulkanFeatures, binary: &[u8], functions: &[Function]) -> Result<Linked, LinkError> {
    let mut library = parse(binary)?;
    if let Some((name, _)) = symbols(&library, LinkageType::Import).next() {
        return Err(LinkError::Invalid(format!("the SPIR-V calls `{name}`, which it does not define")));
    }
    let signature = |function: &Function| {
        let definition = exported(&library, &function.name).ok_or_else(|| LinkError::absent(function))?;
        let head = definition.def.as_ref().and_then(|head| head.result_id.zip(head.result_type));
        let params = definition.parameters.iter().filter_map(|param| param.result_type).collect_vec();
        head.map(|(id, returns)| Callee { id, returns, params }).ok_or_else(|| LinkError::unlike(function))
    };
    let callees: Vec<_> = functions.iter().map(signature).try_collect()?;

    // Vulkan has no linker.
    library.capabilities.retain(|declared| declared.operands != [Capability::Linkage.into()]);
    library.annotations.retain(|annotation| annotation.operands.get(1) != Some(&Decoration::LinkageAttributes.into()));
    let instructions = library.functions.iter().flat_map(dr::Function::all_inst_iter);
    let arithmetic = instructions.filter(|step| is_on_floats(step)).filter_map(|step| step.result_id).collect_vec();
    let mut module = Module::from(library);
    if !features.float_controls2 {
        arithmetic.into_iter().for_each(|id| module.decorate(id, Decoration::NoContraction, None));
    }
    let kernels = functions.iter().map(|function| function.lowered).collect_vec();
    let mut frame = Frame::begin(&mut module, features, &kernels);
    for (function, callee) in functions.iter().zip(callees) {
        call(&mut module, &mut frame, function, callee).ok_or_else(|| LinkError::unlike(function))?;
    }
    Ok(Linked { code: Code::Spirv(frame.finish(module, features).assemble()), spare_columns: 0 })
}

pub(super) fn parse(binary: &[u8]) -> Result<dr::Module, LinkError> {
    dr::load_bytes(binary).map_err(|cause| LinkError::Invalid(format!("the output is not SPIR-V: {cause}")))
}

fn symbols(library: &dr::Module, wanted: LinkageType) -> impl Iterator<Item = (&str, Word)> {
    library.annotations.iter().filter_map(move |annotation| match &annotation.operands[..] {
        [Operand::IdRef(id), _, Operand::LiteralString(name), Operand::LinkageType(linkage)] if *linkage == wanted => {
            Some((name.as_str(), *id))
        }
        _ => None,
    })
}

/// The function of this name. One that is `internal` or `hidden` has only a name for debuggers.
pub(super) fn exported<'a>(library: &'a dr::Module, name: &str) -> Option<&'a dr::Function> {
    let names = library.debug_names.iter().filter_map(|named| match &named.operands[..] {
        [Operand::IdRef(id), Operand::LiteralString(name)] => Some((name.as_str(), *id)),
        _ => None,
    });
    let mut ids = symbols(library, LinkageType::Export).chain(names).filter(|symbol| symbol.0 == name);
    ids.find_map(|(_, id)| library.functions.iter().find(|function| function.def_id() == Some(id)))
}

fn is_on_floats(instruction: &dr::Instruction) -> bool {
    let name = instruction.class.opname;
    name.starts_with('F') && !name.starts_with("Function")
        || name.starts_with("Convert")
        || matches!(instruction.class.opcode, Op::ExtInst | Op::IsNan | Op::IsInf | Op::VectorTimesScalar | Op::Dot)
}

/// A function's id, and those of its types.
struct Callee {
    id: Word,
    returns: Word,
    params: Vec<Word>,
}

fn call(module: &mut Module, frame: &mut Frame, function: &Function, callee: Callee) -> Option<()> {
    let lowered = function.lowered;
    let slots = (0..lowered.input_columns()).map(|_| frame.buffers.load(module)).collect_vec();
    let mut inputs = elements(&lowered.kernel.params).into_iter().map(|element| (element, slots[element.column]));
    let arguments: Option<Vec<_>> = callee.params.iter().map(|&ty| build(module, ty, &mut inputs)).collect();
    let returned = module.value(Op::FunctionCall, callee.returns, ids([callee.id].into_iter().chain(arguments?)));

    let mut results = Vec::new();
    take_apart(module, callee.returns, returned, &mut results)?;
    let outputs = elements(&lowered.kernel.result_types());
    if inputs.next().is_some() || outputs.len() != results.len() {
        return None;
    }
    let mut slots = vec![[None; 2]; lowered.output_columns()];
    for (element, (scalar, value)) in outputs.into_iter().zip(results) {
        slot::write(module, element.shift, scalar, value, &mut slots[element.column]);
    }
    for words in slots {
        let pair = slot::finish(module, words);
        frame.buffers.store(module, pair);
    }
    Some(())
}

/// A value of type `ty`, made of the next of `inputs`.
fn build(module: &mut Module, ty: Word, inputs: &mut impl Iterator<Item = (Element, Word)>) -> Option<Word> {
    if let Some(scalar) = module.scalar_of(ty) {
        return inputs.next().map(|(element, pair)| slot::read(module, element.shift, scalar, pair));
    }
    let parts: Option<Vec<_>> = module.parts_of(ty)?.into_iter().map(|part| build(module, part, inputs)).collect();
    Some(module.value(Op::CompositeConstruct, ty, ids(parts?)))
}

fn take_apart(module: &mut Module, ty: Word, value: Word, scalars: &mut Vec<(Scalar, Word)>) -> Option<()> {
    if let Some(scalar) = module.scalar_of(ty) {
        scalars.push((scalar, value));
        return Some(());
    }
    module.parts_of(ty)?.into_iter().zip(0u32..).try_for_each(|(part, at)| {
        let inner = module.value(Op::CompositeExtract, part, vec![Operand::IdRef(value), at.into()]);
        take_apart(module, part, inner, scalars)
    })
}
