//! LLVM in the engine's place. Stand-ins for `llc` and `opt` are scripts round the real ones.

use std::process::Command;

use test_tools::{LLVM_VERSIONS, Lavapipe, llvm};

use crate::running::{Desk, findings, judged_share};

/// Operations and types in which no version has a known bug, so that any finding is a fault of ulpfuzz.
const SOUND: &str =
    "--ops add,mul,cmp.olt,cmp.une,select,pack,extract,and,xor --seed 1 --inputs 64 --jobs 1 --length 6";

const SWAP_COPYSIGN: &str =
    r"/= call/s/(@llvm\.copysign\.[a-z0-9]+)\(([^,<]*|<[^%]*%[a-z0-9]+|<[^>]*> <[^>]*>), (.*)\)$/\1(\3, \2)/";

const DIVISION: &str = "kernel divide(a: f32, b: f32) {\n r = div.f32 a, b\n return r\n}\n";

/// A desk with a stand-in named `role`, in which `body` runs where `role` 22 would be given a module.
fn with_stand_in(role: &str, body: &str) -> Desk {
    let desk = Desk::new();
    stand_in(&desk, role, body);
    desk
}

fn stand_in(desk: &Desk, role: &str, body: &str) {
    let real = llvm(role, 22);
    let asked = format!(r#"case "$*" in *--version* | *=help*) exec {real} "$@" ;; esac"#);
    desk.script(role, &format!("{asked}\nreal() {{ {real} $arguments; }}\narguments=$*\nir=$(cat)\n{body}"));
}

fn passes_a_sound_campaign(desk: &Desk, target: &str, types: &str, kernels: u64) {
    desk.expect(0, &format!("run --target {target} {SOUND} --types {types} --kernels {kernels}"));
    let summary = desk.json("ulpfuzz.out/summary.json");
    assert!(summary["targets"][0]["kernels"] == kernels && judged_share(&summary) > 0.7, "{target}: {summary}");
}

#[test]
#[ignore = "needs LLVM"]
fn every_version_and_level_passes_every_type_through_the_simulator() {
    let types = "f16,f16x2,f16x3,f16x4,f32,f32x3,f64,f64x2,i8,u16,i16x2,i32,u64,bool,boolx2";
    for (version, level) in LLVM_VERSIONS.into_iter().zip([0, 1, 3, 0]).chain([(22, 2)]) {
        let target = format!("ptx-sim,arch=sm_80,llc={},O={level}", llvm("llc", version));
        passes_a_sound_campaign(&Desk::new(), &target, types, 128);
    }
    passes_a_sound_campaign(&Desk::new(), &format!("ptx-sim,opt={}", llvm("opt", 22)), types, 128);
}

#[test]
#[ignore = "needs LLVM and lavapipe 26.2"]
fn spirv_and_the_optimisers_output_run_on_lavapipe_26() {
    let (desk, types) = (Desk::with_driver(Lavapipe::CondaForge.icd()), "f16,f16x2,f32,f32x3,f64,i8,u16,u64,bool");
    passes_a_sound_campaign(&desk, &format!("vulkan,llc={}", llvm("llc", 22)), types, 64);
    passes_a_sound_campaign(&desk, &format!("vulkan,opt={}", llvm("opt", 22)), types, 32);
}

#[test]
#[ignore = "needs LLVM"]
fn what_llvm_does_not_take_is_an_error_and_no_finding() {
    let (desk, [old, new]) = (Desk::new(), [14, 22].map(|version| llvm("llc", version)));
    desk.write("k.ulp", DIVISION);
    let cases = [
        (2, format!("ptx-sim,arch=sm_90,llc={old}"), "does not know sm_90; it knows sm_20, "),
        (2, format!("ptx-sim,arch=sm_80,ptx=8.1,llc={old}"), "'+ptx81' is not a recognized feature"),
        (2, format!("ptx-sim,llc={new} --llc-arg --no-such-flag"), "Unknown command line argument '--no-such-flag'"),
        (2, format!("ptx-sim,llc={new} --opt-arg -O1"), "--opt-arg needs a --target with `opt=`"),
        (2, format!("ptx-sim,llc={new},O=4"), "a level from 0 to 3"),
        (2, format!("ptx-sim,llc={old},opt={}", llvm("opt", 22)), "may not read what the newer opt 22"),
        (3, format!("vulkan,llc={old}"), "was built without the back end for vulkan"),
        (3, "ptx-sim,llc=./absent".to_owned(), "cannot run `./absent`"),
        (3, "ptx-sim,opt=true".to_owned(), "names no version of LLVM"),
    ];
    for (status, target, cause) in cases {
        let error = desk.expect(status, &format!("emit k.ulp --target {target}")).err;
        assert!(error.contains(cause), "{target}: {error}");
    }
}

#[test]
#[ignore = "needs LLVM"]
fn a_fault_is_reduced_to_ir_whose_command_shows_it() {
    let faults = [
        ("echo 'LLVM ERROR: no division' >&2; kill -ABRT $$", "crash", "LLVM ERROR: no division"),
        (r#"echo "$ir" | real | sed s/div.rn.f32/div.rn.NaN.f32/; exit"#, "invalid-output", "div.rn.NaN.f32"),
        (r#"echo "$ir" | real | sed s/div.rn.f32/mul.rn.f32/; exit"#, "wrong-result", "mul.rn.f32"),
    ];
    for (action, kind, shown) in faults {
        let desk = with_stand_in("llc", &format!("case $ir in *fdiv*) {action} ;; esac\necho \"$ir\" | real"));
        let options = "--ops add,div --types f32 --length 3 --kernels 24 --seed 1 --inputs 64 --jobs 1";
        desk.expect(1, &format!("run --target ptx-sim,llc=./llc --llc-arg --nvptx-no-f16-math {options}"));
        let summary = desk.json("ulpfuzz.out/summary.json");
        let finding = findings(&summary).iter().find(|finding| finding["ops"] == serde_json::json!(["div.f32"]));
        let finding = finding.unwrap_or_else(|| panic!("{summary}"));
        assert_eq!(finding["kind"], kind);

        let folder = desk.path("ulpfuzz.out/findings").join(finding["id"].as_str().unwrap());
        let ir = desk.read(folder.join("reduced.ll"));
        let command = ir.lines().find_map(|line| line.strip_prefix("; Command:")).unwrap();
        assert!(command.contains(" --nvptx-no-f16-math ") && ir.matches(" = ").count() == 1, "{ir}");
        let ended = Command::new("sh").args(["-c", command]).current_dir(&folder).output().unwrap();
        assert!(String::from_utf8_lossy(&[ended.stdout, ended.stderr].concat()).contains(shown), "{ir}");
    }
}

#[test]
#[ignore = "needs LLVM"]
fn a_hang_is_a_finding_and_an_unknown_instruction_is_not() {
    let desk = with_stand_in("llc", "case $ir in *fdiv*) exec sleep 60 ;; esac\necho \"$ir\" | real");
    desk.write("k.ulp", DIVISION);
    assert!(desk.expect(1, "check k.ulp --target ptx-sim,llc=./llc --timeout 2s").out.contains(": hang"));

    stand_in(&desk, "llc", r#"echo "$ir" | real | sed 's/div.rn.f32.*/bar.sync 0;/'"#);
    assert!(desk.expect(4, "check k.ulp --target ptx-sim,llc=./llc").out.contains("beyond the simulator"));
}

#[test]
#[ignore = "needs LLVM and ptxas"]
fn ptxas_on_the_path_sees_what_llc_writes() {
    let desk = with_stand_in("llc", r#"echo "$ir" | real | sed 's/div.rn.f32/.pragma "x" 1; &/'"#);
    desk.write("k.ulp", DIVISION);
    let folders = [test_tools::ptxas().with_file_name("")];
    let path =
        std::env::join_paths(folders.into_iter().chain(std::env::split_paths(&std::env::var_os("PATH").unwrap())));
    let ended = desk.command("check k.ulp --target ptx-sim,llc=./llc").env("PATH", path.unwrap()).output().unwrap();
    let out = String::from_utf8_lossy(&ended.stdout);
    assert!(out.contains("invalid-output") && out.contains("ptxas"), "{out}");
}

#[test]
#[ignore = "needs LLVM and ptxas"]
fn llc_is_not_blamed_when_ptxas_fails_inside() {
    let (desk, real) = (Desk::new(), test_tools::ptxas());
    let asked = format!(r#"case "$*" in *--version* | *--help*) exec {} "$@" ;; esac"#, real.display());
    desk.script("ptxas", &format!("{asked}\necho 'ptxas fatal : Internal compiler error' >&2; exit 255"));
    desk.write("k.ulp", DIVISION);
    let out = desk.expect(1, &format!("check k.ulp --target ptx-sim,ptxas=./ptxas,llc={}", llvm("llc", 22))).out;
    assert!(out.contains(": crash") && out.contains("The fault is in ptxas"), "{out}");
}

#[test]
fn a_reproducers_input_is_run_whatever_ends_its_lines() {
    let (desk, ir) = (Desk::new(), "; A note\n; Input: 0x3f800000\ndefine float @f(float %x) {\n ret float %x\n}\n");
    for ending in ["\n", "\r\n", "\r"] {
        desk.write("a.ll", ir.replace('\n', ending));
        assert!(desk.expect(0, "check a.ll --target ptx-sim --inputs 0").out.contains("ok: 1 exact"));
    }
}

#[test]
fn a_command_that_cannot_use_a_file_of_ir_says_why() {
    let desk = Desk::new();
    desk.write("a.ll", "define float @f(float %x) {\n %r = call float @g(float %x)\n ret float %r\n}\n");
    let err = desk.expect(2, "reduce a.ll --target ptx-sim").err;
    assert!(err.contains("f: not run: 2:") && err.contains("no function that can be run"), "{err}");
    for command in ["eval", "emit"] {
        assert!(desk.expect(2, &format!("{command} a.ll")).err.contains("only `check` and `reduce` read"));
    }
}

#[test]
#[ignore = "needs LLVM"]
fn the_program_at_fault_is_named() {
    for (faulty, sound) in [("opt", "llc"), ("llc", "opt")] {
        let desk = with_stand_in(faulty, r#"echo "$ir" | sed s/fdiv/fmul/ | real"#);
        desk.write("k.ulp", DIVISION);
        let out = desk
            .expect(1, &format!("check k.ulp --target ptx-sim,{faulty}=./{faulty},{sound}={}", llvm(sound, 22)))
            .out;
        assert!(out.contains(&format!("{faulty} 22.")) && !out.contains(&format!("{sound} 22.")), "{out}");
    }
}

#[test]
#[ignore = "needs LLVM and lavapipe 22.3"]
fn the_back_ends_faults_are_told_from_the_drivers() {
    let Some(desk) = crate::lavapipe::with_release(Lavapipe::Debian, "22.3") else { return };
    for (instruction, is_the_drivers) in [("add.f32 x, 0.0", true), ("round.f32 x", false)] {
        desk.write("k.ulp", format!("kernel k(x: f32) {{\n r = {instruction}\n return r\n}}\n"));
        let out = desk.expect(1, &format!("check k.ulp --target vulkan,llc={}", llvm("llc", 22))).out;
        assert_eq!(
            (out.contains("the driver of"), out.contains("llc 22.")),
            (is_the_drivers, !is_the_drivers),
            "{out}"
        );
    }
}

#[test]
#[ignore = "needs LLVM"]
fn a_users_functions_reach_the_compiler_as_they_are() {
    const FILE: &str = "\
define signext i8 @narrow(i8 signext %a, <2 x half> %b, { float, i1 } %c) {
  %lane = extractelement <2 x half> %b, i32 1
  %small = fcmp olt half %lane, 0xH3C00
  %chosen = extractvalue { float, i1 } %c, 1
  %both = and i1 %small, %chosen
  %mine = select i1 %both, i8 %a, i8 -3
  ret i8 %mine
}

define <2 x i1> @less(<2 x half> %a, <2 x half> %b) {
  %r = fcmp olt <2 x half> %a, %b
  ret <2 x i1> %r
}

define float @calls(float %a) {
  %r = call float @elsewhere(float %a)
  ret float %r
}

define ptx_kernel void @saxpy(float %a, ptr %x, ptr addrspace(1) %y) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %size = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  %first = mul i32 %block, %size
  %i = add i32 %first, %thread
  %from = getelementptr float, ptr %x, i32 %i
  %next = getelementptr float, ptr %from, i32 1
  %to = getelementptr float, ptr addrspace(1) %y, i32 %i
  %xi = load float, ptr %next
  %yi = load float, ptr addrspace(1) %to
  %product = fmul float %a, %xi
  %sum = fadd float %product, %yi
  store float %sum, ptr addrspace(1) %to
  ret void
}

declare float @elsewhere(float)
";
    let desk = with_stand_in("llc", r#"echo "$ir" >> given.ll; echo "$ir" | real"#);
    desk.write("own.ll", FILE);
    let out = desk.expect(0, "check own.ll --target ptx-sim,llc=./llc").out;
    assert!(out.matches(": ok: ").count() == 3 && out.contains("@elsewhere"), "{out}");
    let given = desk.read("given.ll");
    assert!(
        FILE.split("\n\n").all(|function| given.contains(function.trim()) != function.contains("@calls")),
        "{given}"
    );

    stand_in(&desk, "llc", r#"echo "$ir" | sed 's/fadd/fsub/; s/fcmp olt/fcmp ole/' | real"#);
    let out = desk.expect(1, "check own.ll --target ptx-sim,llc=./llc").out;
    assert_eq!(out.matches(": wrong-result: ").count(), 3, "{out}");
}

#[test]
#[ignore = "needs LLVM"]
fn a_bug_that_only_a_users_own_text_shows_is_replayed_from_it() {
    let desk = with_stand_in("llc", r#"echo "$ir" | sed 's/%mine = fadd/%mine = fsub/' | real"#);
    desk.write("own.ll", "define float @f(float %a, float %b) {\n  %mine = fadd float %a, %b\n  ret float %mine\n}\n");
    desk.expect(1, "check own.ll --target ptx-sim,llc=./llc --out found");
    let out = desk.expect(1, "check found/findings --target ptx-sim,llc=./llc").out;
    assert!(out.contains("f on ptx-sim,llc=./llc: wrong-result"), "{out}");
}

#[test]
#[ignore = "needs LLVM"]
fn against_the_plain_llc_only_what_a_change_broke_is_found() {
    let desk = with_stand_in("llc", &format!(r#"echo "$ir" | sed -E '{SWAP_COPYSIGN}' | real"#));
    let options = "--ops copysign,rem,neg,add --types f32,f64 --kernels 64 --length 4 --inputs 128 --seed 1 --jobs 1";
    desk.expect(1, &format!("run --target ptx-sim,llc=./llc --against ptx-sim,llc={} {options}", llvm("llc", 22)));
    let summary = desk.json("ulpfuzz.out/summary.json");
    let titles: Vec<_> = findings(&summary).iter().map(|finding| &finding["title"]).collect();
    assert_eq!(titles, ["copysign swaps its operands"]);
}

#[test]
#[ignore = "needs LLVM"]
fn a_change_is_not_blamed_for_an_old_crash_that_it_only_uncovers() {
    let desk = with_stand_in("llc", &format!(r#"echo "$ir" | sed -E '{SWAP_COPYSIGN}' | real"#));
    // The sign of an `abs` is known, so the plain llc never has to compile the `canonicalize`.
    let body = "c = canonicalize.bf16 a\ns = abs.bf16 c\nr = copysign.bf16 b, s\nreturn r";
    desk.write("a.ulp", format!("kernel k(a: bf16, b: bf16) {{\n{body}\n}}\nrun 1.0, 2.0\n"));
    let (check, old) = ("check a.ulp --inputs 0 --target ptx-sim,arch=sm_80", llvm("llc", 22));
    desk.expect(0, &format!("{check},llc={old}"));
    desk.expect(1, &format!("{check},llc=./llc"));
    desk.expect(0, &format!("{check},llc=./llc --against ptx-sim,arch=sm_80,llc={old}"));
}

#[test]
#[ignore = "needs LLVM"]
fn an_old_crash_does_not_excuse_a_new_one() {
    let crash = |words| format!("case $ir in *fdiv*) echo 'LLVM ERROR: {words}' >&2; kill -ABRT $$ ;; esac");
    check_beside_an_old_crash(&format!("{}\necho \"$ir\" | real", crash("Cannot select: t1")));
    // Here the change also uncovers the old crash, which comes first.
    let uncovering = format!(r#"echo "$ir" | sed -E '{SWAP_COPYSIGN}' | real || exit"#);
    for words in ["Cannot select: t1", "Broken function found"] {
        check_beside_an_old_crash(&format!("{uncovering}\n{}", crash(words)));
    }
}

/// The `changed` llc has a new crash on a division.
fn check_beside_an_old_crash(changed: &str) {
    let desk = with_stand_in("llc", changed);
    let body = "c = canonicalize.bf16 a\ns = abs.bf16 c\nr = copysign.bf16 b, s\nq = div.bf16 a, b\nreturn r, q";
    desk.write("a.ulp", format!("kernel k(a: bf16, b: bf16) {{\n{body}\n}}\nrun 1.0, 2.0\n"));
    let target = "ptx-sim,arch=sm_80";
    let against = format!("--against {target},llc={}", llvm("llc", 22));
    desk.expect(1, &format!("check a.ulp --inputs 0 --target {target},llc=./llc {against}"));
}
