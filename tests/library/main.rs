//! `ulpfuzz::verify`, as a user's test calls it.

use ulpfuzz::{Status, verify};

const FAKE_PTXAS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/runtime/tests/runtimes/fake-ptxas");

include!("documented.rs");

#[test]
fn the_docs_show_the_test_that_runs_here() {
    assert!(include_str!("../../docs/library.md").contains(include_str!("documented.rs")));
}

fn kernel(instruction: &str) -> String {
    format!("kernel k(x: f32) {{\n r = {instruction}\n return r\n}}\n")
}

#[test]
fn run_lines_and_hard_inputs_are_all_judged() {
    let source = kernel("neg.f32 x") + "run 1.0\n" + &kernel("abs.f32 x").replace(" k(", " other(");
    assert_eq!(verify("ptx-sim", &source).unwrap().exact, 1 + 2 * 2_048);
}

#[test]
fn nothing_passes_unless_it_was_judged() {
    let rows = [
        ("ptx-sin", kernel("neg.f32 x"), Status::Usage, "did you mean `ptx-sim`"),
        ("ptx-sim", kernel("nag.f32 x"), Status::Usage, "source:2:6: "),
        ("ptx-sim", kernel("neg.f32 x") + "run 1.0 -> 1.0", Status::Usage, "source:5:"),
        ("ptx-sim", String::new(), Status::Usage, "source:"),
        ("ptx-sim,ptxas=/no/ptxas", kernel("neg.f32 x"), Status::Missing, "/no/ptxas"),
        ("ptx-sim,arch=sm_52", kernel("tanh.approx.f32 x"), Status::NothingJudged, "unsupported"),
        ("ptx-sim", kernel("sin.approx.f32 1e30"), Status::NothingJudged, "promises nothing"),
    ];
    for (target, source, status, words) in rows {
        let failure = verify(target, &source).unwrap_err();
        assert!(failure.status == status && format!("{failure:?}").contains(words), "{source}: {failure}");
    }
}

#[test]
fn a_compiler_that_refuses_the_code_fails_the_test() {
    let folder = tempfile::tempdir().unwrap();
    let ptxas = folder.path().join("ptxas");
    // Another thread's child may hold a file that this process has written open, and then it cannot be run.
    let write = "sed 's/^    ptx=.*/    echo no way >\\&2; exit 255/' \"$0\" >\"$1\" && chmod +x \"$1\"";
    assert!(std::process::Command::new("sh").args(["-c", write, FAKE_PTXAS]).arg(&ptxas).status().unwrap().success());
    let failure = verify(&format!("ptx-sim,ptxas={}", ptxas.display()), &kernel("neg.f32 x")).unwrap_err();
    assert!(failure.status == Status::Finding && failure.message.ends_with("invalid-output\nno way"), "{failure}");
}

/// The driver is chosen by a variable, so this runs itself again with that set.
#[test]
#[ignore = "needs lavapipe 26.2"]
fn a_wrong_result_on_lavapipe_26_fails_the_test() {
    let driver = test_tools::Lavapipe::CondaForge.icd();
    if std::env::var_os("VK_DRIVER_FILES").is_none_or(|set| set != driver) {
        let mut again = std::process::Command::new(std::env::current_exe().unwrap());
        let output = again.args(["--ignored", "a_wrong_result"]).env("VK_DRIVER_FILES", driver).output().unwrap();
        let printed = String::from_utf8_lossy(&output.stdout);
        return assert!(printed.contains("ok. 1 passed"), "{printed}");
    }
    let failure = verify("vulkan", include_str!("../../bugs/lavapipe-26.2.ulp")).unwrap_err();
    assert!(failure.status == Status::Finding && format!("{failure:?}").contains("\nobtained: "), "{failure}");
}
