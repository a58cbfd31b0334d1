//! The tables in the docs that follow from the code. `UPDATE_EXPECT=1 cargo test` writes them again.

use std::fs;

use enumset::EnumSet;
use expect_test::expect_file;
use itertools::Itertools;
use kernels::{Form, Modifier, Op, Predicate, Type, Via};
use reference::Freedom;
use strum::EnumMessage;
use targets::VulkanFeatures;
use ulpfuzz_lowering::{Engine, Profile, PtxProfile};

const MARKER: &str = "<!-- The rest of this page is produced from the code, by lowering/tests/engine/docs.rs. -->\n";

/// Checks what follows the marker in a page.
fn check(page: &str, generated: &str) {
    let path = format!("{}/../docs/{page}", env!("CARGO_MANIFEST_DIR"));
    let text = fs::read_to_string(&path).unwrap();
    expect_file![path].assert_eq(&format!("{}{MARKER}\n{generated}", text.split_once(MARKER).unwrap().0));
}

fn glossary(heading: &str, entries: impl Iterator<Item: EnumMessage + std::fmt::Display>) -> String {
    let rows = entries
        .map(|entry| format!("| `{entry}` | {} |\n", entry.get_documentation().unwrap().split_whitespace().join(" ")));
    format!("| {heading} |\n|---|---|\n{}", rows.collect::<String>())
}

#[test]
fn the_freedoms_are_listed() {
    check("oracle.md", &glossary("Freedom | What it allows, and its source", EnumSet::<Freedom>::all().iter()));
}

#[test]
fn the_rules_are_listed() {
    check("lowering.md", &glossary("Rule | What it does", EnumSet::<Via>::all().iter()));
}

fn cell(engine: &mut Engine, form: Form) -> &'static str {
    let flushing = form.with(Modifier::FTZ);
    let under_ftz = if flushing.check().is_ok() { engine.lowerings(flushing) } else { Vec::new() };
    match (engine.lowerings(form).first(), under_ftz.first()) {
        (Some(Via::Instruction), _) => "N",
        (Some(_), _) => "e",
        (None, Some(Via::Instruction)) => "N*",
        (None, Some(_)) => "e*",
        (None, None) => "-",
    }
}

#[test]
fn the_support_of_each_target_is_listed() {
    let strict = VulkanFeatures { float_controls2: true, ..VulkanFeatures::COMMON };
    let chips = PtxProfile::all().map(|profile| (profile.chip().0.to_string(), Profile::Ptx(profile)));
    let vulkan = [("V", VulkanFeatures::COMMON), ("V2", strict), ("V+", VulkanFeatures::FULL)];
    let (names, profiles): (Vec<_>, Vec<_>) =
        chips.chain(vulkan.map(|(name, features)| (name.to_owned(), Profile::Vulkan(features)))).unzip();
    let mut engines = profiles.into_iter().map(Engine::new).collect_vec();
    let mut table = |title: &str, forms: Vec<Form>| {
        // Forms that fare alike everywhere share a row.
        let mut rows: Vec<(Vec<String>, String)> = Vec::new();
        for form in forms.into_iter().filter(|form| form.check().is_ok()) {
            let cells = engines.iter_mut().map(|engine| cell(engine, form)).join(" | ");
            let name = format!("`{}`", form.to_string().trim_end_matches(&format!(".{title}")));
            match rows.iter_mut().find(|row| row.1 == cells) {
                Some(row) => row.0.push(name),
                None => rows.push((vec![name], cells)),
            }
        }
        let rows = rows.iter().map(|(forms, cells)| format!("| {} | {cells} |\n", forms.join(" "))).join("");
        format!("## {title}\n\n| Form | {} |\n|---|{}\n{rows}", names.join(" | "), "---|".repeat(names.len()))
    };

    let is_listed = |op: &Op| match op {
        Op::Cmp(predicate) => matches!(predicate, Predicate::Olt | Predicate::Uno | Predicate::Lt),
        op => !matches!(op, Op::Cvt | Op::Bitcast | Op::Pack | Op::Extract(_)),
    };
    let mut tables = Vec::new();
    for name in ["f16", "f16x2", "bf16", "bf16x2", "f32", "f32x2", "f64", "i8", "i16", "i32", "i64"] {
        let ty: Type = name.parse().unwrap();
        let modifiers =
            [Modifier::Rz, Modifier::Rm, Modifier::Approx, Modifier::Full, Modifier::Native].map(EnumSet::only);
        let variants = [EnumSet::new()].into_iter().chain(modifiers);
        let forms =
            variants.flat_map(|modifiers| Op::all().filter(is_listed).map(move |op| Form::new(op, ty).with(modifiers)));
        tables.push(table(name, forms.collect()));
    }
    let types =
        ["f16", "bf16", "f32", "f64", "e4m3", "e5m2", "tf32", "i32", "i64"].map(|name| name.parse::<Type>().unwrap());
    let pairs = types.into_iter().cartesian_product(types).filter(|(to, from)| to != from);
    let packed =
        ["cvt.f16x2.f32x2", "cvt.bf16x2.f32x2", "cvt.satfinite.e4m3x2.f32x2", "cvt.f16x2.e4m3x2", "cvt.rm.f16.f32"];
    let conversions =
        pairs.map(|(to, from)| Form::new(Op::Cvt, to).from(from)).chain(packed.map(|form| form.parse().unwrap()));
    tables.push(table("Conversions", conversions.collect()));
    check("support.md", &tables.join("\n"));
}
