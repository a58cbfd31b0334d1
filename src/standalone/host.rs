//! `repro.c`: a finding's data, and then the fixed code that runs and judges it.

use itertools::Itertools;
use kernels::{
    Columns,
    shrink::Example,
    text::{Glossed, Test},
};
use targets::{GROUP_SIZE, VulkanFeatures};

use super::{Api, Check, Launch, Standalone, optimisation, script};
use crate::{Family, Target};

pub(super) fn program(target: &Target, title: &str, module: &[Example], launch: &Launch) -> String {
    let (settings, driver) = match &launch.api {
        Api::Cuda(_) => (cuda_settings(target), include_str!("cuda.c")),
        Api::Vulkan(features) => (vulkan_settings(features, &launch.code), include_str!("vulkan.c")),
    };
    // Mesa puts the version of LLVM in a device's name, and the mended driver will have another.
    let name = target.device.name.split(" (LLVM ").next().unwrap_or_default();
    let device = if target.spec.family == Family::PtxSim { "" } else { name };
    let parts = [
        head(target, title, module, launch.api),
        include_str!("prelude.c").to_owned(),
        format!("static const char DEVICE[] = {};\n{settings}", literal(device)),
        buffers(launch),
        launch.check.as_ref().map(expectation).unwrap_or_default(),
        include_str!("judge.c").to_owned(),
        driver.to_owned(),
    ];
    parts.iter().filter(|part| !part.is_empty()).join("\n")
}

fn head(target: &Target, title: &str, module: &[Example], api: Api) -> String {
    let test = |example: &Example| Test {
        kernel: example.kernel.clone(),
        inputs: Columns::single(&example.inputs),
        expectations: Vec::new(),
    };
    let indented = |text: String| text.lines().map(|line| format!("    {line}")).join("\n");
    let origin = match target.llvm {
        Some(_) => "The module is what llc wrote then, with an entry point added. Mending llc will not change it.\n",
        None => "",
    };
    let text = format!(
        "{title}\n\n\
         Found by ulpfuzz with {target}.\n\
         `{command}` builds and runs this. By hand, where DEVICE is part of another device's name:\n\n\
         {steps}\n\n\
         The exit status is 1 while the bug is there, 0 once it is mended, and 125 if the program cannot tell.\n\
         {origin}{file} computes this:\n\n\
         {kernels}",
        command = Standalone::COMMAND,
        steps = indented(script::by_hand(target, api)),
        file = api.module_file(),
        kernels = indented(module.iter().map(test).join("\n")),
    );
    comment(&text)
}

fn cuda_settings(target: &Target) -> String {
    let level = optimisation(target).map_or(-1, i32::from);
    format!("// The JIT's optimisation level, or -1 for its default.\nenum {{ LEVEL = {level} }};\n")
}

fn vulkan_settings(features: &VulkanFeatures, assembly: &str) -> String {
    let VulkanFeatures { f16, f32, f64, int8, int16, int64, float_controls2, software: _ } = *features;
    let types = [("FLOAT16", f16.arithmetic), ("FLOAT64", f64.arithmetic), ("INT8", int8), ("INT16", int16)];
    let rest = [("INT64", int64), ("CONTROLS2", float_controls2), ("FMA16", f16.fma), ("FMA32", f32.fma)];
    let flags = types.into_iter().chain(rest).chain([("FMA64", f64.fma)]);
    // Each float mode has a property of the same name, without which a driver may ignore it.
    let promises = assembly.lines().filter_map(|line| match line.split_whitespace().collect_tuple()? {
        ("OpExecutionMode", _, mode, width) => Some(format!(" \\\n    && (properties).shader{mode}Float{width}")),
        _ => None,
    });
    format!(
        "// The features that were enabled, and the properties that the module's float modes need.\n\
         enum {{ {} }};\n\
         #define HAS_FLOAT_MODES(properties) (1{})\n",
        flags.map(|(name, is_on)| format!("{name} = {}", u8::from(is_on))).join(", "),
        promises.format(""),
    )
}

fn buffers(launch: &Launch) -> String {
    // C has no empty arrays, and drivers have no empty buffers.
    let slots = launch.inputs.iter().copied().pad_using(1, |_| 0).map(|slot| format!("{{{slot:#018x}}},"));
    let rows: String = slots.chunks(4).into_iter().map(|mut row| format!("    {}\n", row.join(" "))).collect();
    format!(
        "// Each buffer is rows of one 64-bit slot per thread. Only the first thread matters; the others read zeros.\n\
         enum {{ THREADS = {GROUP_SIZE} }};\n\
         static const uint64_t inputs[][THREADS] = {{\n{rows}}};\n\
         static uint64_t outputs[{}][THREADS];\n",
        launch.output_columns.max(1),
    )
}

fn expectation(Check { name, column, shift, preferred, legal }: &Check) -> String {
    let scalar = preferred.ty().scalar;
    let digits = scalar.bits().div_ceil(4) as usize;
    let hex = |bits: u64| format!("0x{bits:0digits$x}");
    let row = |span: &reference::Span| format!("    {{{}, {}, {}}},\n", hex(span.mask), hex(span.low), hex(span.high));
    format!(
        "// The result, and every value that the specification allows it: low <= (bits & mask) <= high.\n\
         #define MASK UINT64_C({})\n\
         #define RESULT (outputs[{column}][0] >> {shift} & MASK)\n\
         enum {{ DIGITS = {digits} }};\n\
         static const char NAME[] = {}, REQUIRED[] = {};\n\
         static const struct {{ uint64_t mask, low, high; }} LEGAL[] = {{\n{}}};\n",
        hex(scalar.mask()),
        literal(name),
        literal(&Glossed(*preferred).to_string()),
        legal.iter().map(row).join(""),
    )
}

/// Whether C reads a byte as itself. A backslash joins lines, and so may a trigraph, which starts with `??`.
fn is_plain(byte: u8) -> bool {
    matches!(byte, b' '..=b'~') && !b"\\?".contains(&byte)
}

fn literal(text: &str) -> String {
    let escaped = text.bytes().map(|byte| match is_plain(byte) && byte != b'"' {
        true => char::from(byte).to_string(),
        false => format!("\\{byte:03o}"),
    });
    format!("\"{}\"", escaped.format(""))
}

fn comment(text: &str) -> String {
    let line = |line: &str| {
        let plain: String = line.chars().map(|c| if u8::try_from(c).is_ok_and(is_plain) { c } else { '_' }).collect();
        format!("// {plain}").trim_end().to_owned() + "\n"
    };
    text.lines().map(line).collect()
}
