//! What ptxas and the simulator accept.

use std::{collections::BTreeSet, fs, process::Command};

use itertools::{Itertools, iproduct};
use ptx_sim::{Error, Module};
use targets::{ENTRY_POINT, PtxVersion, Sm};
use ulpfuzz_recordings::{Group, Header, plan};

/// The numbers of the lines of `text` that ptxas refuses.
fn refused_by_ptxas(text: &str, options: &[&str]) -> BTreeSet<usize> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.ptx"), text).unwrap();
    let mut command = Command::new(test_tools::ptxas());
    let output = command.current_dir(&folder).args(["-arch=sm_100", "a.ptx"]).args(options).output().unwrap();
    let log = String::from_utf8_lossy(&output.stderr);
    let line = |message: &str| message.strip_prefix("ptxas a.ptx, line ")?.split_once("; error")?.0.parse().ok();
    let lines: BTreeSet<_> = log.lines().filter_map(line).collect();
    assert_eq!(lines.is_empty(), output.status.success(), "{log}");
    lines
}

const NEWEST: Header = Header(Sm(100), PtxVersion(9, 0));

/// The modules of all groups as one, with an entry for each.
fn one_module(groups: &[Group], header: Header) -> String {
    let entry = |(index, group): (usize, &Group)| {
        let text = group.module(header, &group.probes).replace(ENTRY_POINT, &format!("entry{index}"));
        if index == 0 { text } else { text[text.find(".visible").unwrap()..].to_owned() }
    };
    groups.iter().enumerate().map(entry).collect()
}

#[test]
#[ignore = "needs ptxas"]
fn ptxas_accepts_every_module() {
    let text = one_module(&plan(NEWEST), NEWEST);
    let lines: Vec<_> = text.lines().collect();
    let refused: Vec<_> = refused_by_ptxas(&text, &["-O0"]).into_iter().map(|line| lines[line - 1]).collect();
    assert!(refused.is_empty(), "{}", refused.join("\n"));
}

#[test]
#[ignore = "needs ptxas"]
fn the_simulator_and_ptxas_agree_on_what_each_target_has() {
    let groups: Vec<_> = plan(NEWEST).into_iter().filter(|group| group.question.is_none()).collect();
    // Each chip in the newest version, and each version with the newest chip that it has.
    let chips = [30, 32, 50, 53, 70, 75, 80, 86, 89, 90].map(|chip| (chip, 9, 0));
    let versions = [(52, 4, 1), (53, 4, 2), (53, 5, 0), (70, 6, 0), (75, 6, 4), (75, 6, 5), (80, 7, 0), (86, 7, 1)];
    let later = [(86, 7, 5), (87, 7, 7), (89, 7, 8), (90, 7, 8), (90, 8, 0), (90, 8, 1), (100, 8, 6)];
    let mut disagreements = Vec::new();
    for (chip, major, minor) in chips.into_iter().chain(versions).chain(later) {
        let header = Header(Sm(chip), PtxVersion(major, minor));
        let text = one_module(&groups, header);
        let (lines, refused) =
            (text.lines().zip(1..).filter(|(line, _)| line.starts_with("{ ")), refused_by_ptxas(&text, &[]));
        let probes = groups.iter().flat_map(|group| group.probes.chunks(1).map(move |probe| (group, probe)));
        for ((group, probe), (_, line)) in probes.zip(lines) {
            let is_invalid = Module::parse(&group.module(header, probe)).is_err();
            if is_invalid != refused.contains(&line) {
                let refuser = if is_invalid { "the simulator" } else { "ptxas" };
                disagreements.push(format!("{header:?}: only {refuser} refuses {}", probe[0].text));
            }
        }
    }
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
}

const FLOATS: &str = "f16 f16x2 bf16 bf16x2 f32 f32x2 f64 tf32 e4m3x2 e5m2x2";
const OTHERS: &str = "b16 b32 u8 s8 u16 s32 u64";

/// Float instructions with all sorts of modifiers and types, most of which do not exist.
fn combinations() -> Vec<String> {
    let register = |ty: &str| match ty {
        "f32x2" | "f64" | "u64" => "d",
        "f16x2" | "bf16x2" | "f32" | "tf32" | "b32" | "s32" => "r",
        _ => "h",
    };
    let one_of_each = |groups: &[&str]| {
        let options =
            |group: &&str| group.split(' ').map(|word| format!(".{word}")).chain([String::new()]).collect_vec();
        groups.iter().map(options).multi_cartesian_product().map(|words| words.concat()).collect_vec()
    };
    let mut lines = Vec::new();
    let modifiers = one_of_each(&["rn rp approx full", "ftz", "sat relu NaN xorsign.abs"]);
    for (mnemonics, sources) in [
        ("rcp sqrt rsqrt sin cos lg2 ex2 tanh abs neg", 1),
        ("add sub mul div rem copysign min max", 2),
        ("mad fma min", 3),
    ] {
        for (mnemonic, modifiers, ty) in iproduct!(mnemonics.split(' '), &modifiers, FLOATS.split(' ')) {
            lines.push(format!("{mnemonic}{modifiers}.{ty} {};", vec![register(ty); 1 + sources].join(", ")));
        }
    }
    let (types, relations) = (FLOATS.split(' ').chain(OTHERS.split(' ')), one_of_each(&["eq lt lo ltu", "ftz"]));
    for (relation, ty) in iproduct!(&relations, FLOATS.split(' ')) {
        let results = if ty.ends_with("x2") { "p|q" } else { "p" };
        lines.push(format!("setp{relation}.{ty} {results}, {0}, {0};", register(ty)));
    }
    for (ty, held) in FLOATS.split(' ').map(|ty| (ty, register(ty))) {
        lines.extend([
            format!("ld.{ty} {held}, [d];"),
            format!("st.{ty} [d], {held};"),
            format!("mov.{ty} {held}, {held};"),
        ]);
    }
    let modifiers = one_of_each(&["rn rp rna rzi", "ftz", "sat relu", "satfinite"]);
    for (to, from) in iproduct!(types.clone(), types) {
        let (result, source) = (register(to), register(from));
        let sources = vec![source; if to.ends_with("x2") && from == "f32" { 2 } else { 1 }].join(", ");
        lines.extend(modifiers.iter().map(|modifiers| format!("cvt{modifiers}.{to}.{from} {result}, {sources};")));
        lines.extend(
            relations.iter().map(|relation| format!("set{relation}.{to}.{from} {result}, {source}, {source};")),
        );
        lines.push(format!("slct.{to}.{from} {result}, {result}, {result}, {source};"));
        lines.push(format!("add.rn.{to}.{from} {result}, {source}, {result};"));
    }
    lines
}

#[test]
#[ignore = "needs ptxas"]
fn the_simulator_calls_invalid_only_what_ptxas_refuses() {
    let module = |body: &str| {
        format!(
            ".version 9.0 .target sm_100 .entry main() {{ \
             .reg .pred p, q; .reg .b16 h; .reg .b32 r; .reg .b64 d;\n{body}}}"
        )
    };
    let mut invalid = combinations();
    invalid.retain(|line| matches!(Module::parse(&module(line)), Err(Error::Invalid { .. })));
    assert!(invalid.len() > 20_000);
    let refused = refused_by_ptxas(&module(&invalid.join("\n")), &[]);
    let accepted = invalid.iter().zip(2..).filter(|(_, line)| !refused.contains(line)).map(|(text, _)| text).join("\n");
    assert!(accepted.is_empty(), "{accepted}");
}
