//! `reduce`, and `check` with a baseline.

use std::{fs, process::Command};

use crate::running::Desk;

/// The simulator's NaN is not the preferred one, so with `nan-bits` denied this fails in `sqrt`.
const LONG: &str = "\
kernel long(x: f32x2, y: f32x2) ftz(f32) {
  a = abs.f32x2 x
  n = neg.f32x2 a
  s = sqrt.rz.f32x2 n
  c = copysign.f32x2 s, y
  return c, a
}
run [2.5, 7.0], [1.0, 1.0]
";
const DENIED: &str = "--target ptx-sim --deny nan-bits --inputs 0";

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("long.ulp", LONG);
    desk
}

#[test]
fn a_file_is_reduced_to_a_finding_that_replays_and_reduces_again() {
    let desk = desk();
    let ended = desk.expect(0, &format!("reduce long.ulp {DENIED}"));
    assert!(ended.out.contains("(x0: f32) {\n  v0 = sqrt.f32 x0\n  return v0\n}\nrun 0xbf800000"), "{}", ended.out);
    let folder = ended.err.lines().last().unwrap().trim();
    assert_eq!(desk.read(format!("{folder}/reduced.ulp")), ended.out);
    let report = desk.read(format!("{folder}/report.md"));
    for part in [
        "sqrt.f32 of -1.0 gives 0x7fffffff, not 0x7fc00000.",
        "`nan-bits`",
        "5 of 5 reruns",
        "(not hardware)",
        "sh repro.sh",
    ] {
        assert!(report.contains(part), "{part}\n{report}");
    }
    desk.expect(1, &format!("check {folder}"));
    assert_eq!(desk.expect(0, &format!("reduce {folder} --inputs 0 --out again")).out, ended.out);
}

#[test]
fn what_does_not_fail_is_refused() {
    let desk = desk();
    assert!(desk.expect(2, "reduce long.ulp --target ptx-sim").err.contains("long.ulp does not fail"));
    desk.write("crash-0", [7; 40]);
    assert!(desk.expect(2, "reduce crash-0").err.contains("libFuzzer artifact"));
}

#[test]
fn a_script_decides_what_is_interesting() {
    let desk = desk();
    desk.script("wants", r#"grep -q 'sqrt.rz' "$1" && grep -q neg "$1""#);
    let ended = desk.expect(0, "reduce long.ulp --test wants");
    assert!(
        ended.out.matches(" = ").count() == 2 && !ended.out.contains("x2") && !ended.out.contains("ftz"),
        "{}",
        ended.out
    );
    assert_eq!(desk.read(ended.err.trim()), ended.out);
    for (script, cause) in [("true", "even an empty kernel"), ("false", "does not accept the kernel")] {
        assert!(desk.expect(2, &format!("reduce long.ulp --test {script}")).err.contains(cause));
    }
}

#[test]
fn an_interrupted_reduction_keeps_the_best_so_far() {
    let desk = desk();
    // The first candidate without `copysign` is taken, and the signal comes while the next is tried.
    desk.script(
        "wants",
        r#"test -e taken && kill -INT $PPID && sleep 1 && exit 1
grep -q sqrt "$1" || exit 1
grep -q copysign "$1" || touch taken"#,
    );
    let ended = desk.expect(0, "reduce long.ulp --test ./wants");
    assert!(
        ended.err.starts_with("interrupted") && ended.out.contains("sqrt.rz") && !ended.out.contains("copysign"),
        "{ended:?}"
    );
    assert_eq!(desk.read(ended.err.split_whitespace().last().unwrap()), ended.out);
}

#[test]
fn check_passes_what_is_known_and_nothing_else() {
    let desk = desk();
    desk.expect(1, &format!("check long.ulp {DENIED} --out first"));
    let noted = desk.read("first/baseline.toml").replace("reason = \"\"", "reason = \"by design\" # see the manual")
        + "# the end\n";
    desk.write("known.toml", &noted);
    assert!(
        desk.expect(0, &format!("check long.ulp {DENIED} --baseline known.toml"))
            .out
            .contains("known: sqrt gives the wrong NaN")
    );

    desk.write("more.ulp", LONG.replace("  return c, a", "  d = mul.f32x2 c, y\n  return d"));
    let out = desk.expect(1, &format!("check more.ulp {DENIED} --baseline known.toml --out second")).out;
    assert!(out.contains("known: sqrt") && out.contains("new: mul"), "{out}");
    let next = desk.read("second/baseline.toml");
    assert!(next.starts_with(&noted) && next.matches("[[known]]").count() == 2, "{next}");

    // An entry is for its own target and device, and for every version unless it names one.
    for (old, new, status) in [
        ("\"ptx-sim\"", "\"cuda\"", 1),
        ("PTX simulator", "H100", 1),
        ("link =", "driver = \"ulpfuzz 99\"\nlink =", 1),
        ("link =", "driver = \"ulpfuzz\"\nlink =", 0),
    ] {
        desk.write("other.toml", noted.replace(old, new));
        desk.expect(status, &format!("check long.ulp {DENIED} --baseline other.toml"));
    }
}

#[test]
fn an_entry_learns_the_id_of_its_own_failure_and_of_no_other() {
    let desk = desk();
    desk.expect(1, &format!("check long.ulp {DENIED} --out first"));
    let renamed = desk.read("first/baseline.toml").replace("ids = [\"", "ids = [\"older-");
    desk.write("known.toml", &renamed);
    desk.expect(0, &format!("check long.ulp {DENIED} --baseline known.toml --out second"));
    assert!(desk.read("second/baseline.toml").contains("\", \"sqrt-nan-bits-"));
    desk.write("known.toml", renamed.replace("0x7fffffff", "0xffc00000"));
    desk.expect(1, &format!("check long.ulp {DENIED} --baseline known.toml"));
}

#[test]
fn a_baseline_that_a_user_has_changed_in_the_output_folder_is_not_lost() {
    let desk = desk();
    let check = format!("check long.ulp {DENIED} --out out");
    let kept = || {
        Command::new("grep")
            .args(["-rl", "# mine"])
            .arg(desk.path("out"))
            .output()
            .unwrap()
            .stdout
            .iter()
            .filter(|&&byte| byte == b'\n')
            .count()
    };
    desk.expect(1, &check);
    desk.write("out/baseline.toml", desk.read("out/baseline.toml") + "# mine\n");
    desk.expect(0, &format!("{check} --baseline out/baseline.toml"));
    desk.expect(1, &check);
    desk.expect(1, &check);
    assert_eq!(kept(), 1);
    let names = fs::read_dir(desk.path("out")).unwrap().map(|entry| entry.unwrap().file_name());
    assert_eq!(names.filter(|name| name.to_string_lossy().ends_with(".toml")).count(), 2);
}

#[test]
fn only_a_reproducer_that_is_judged_shows_a_bug_mended_or_back() {
    let desk = desk();
    desk.expect(1, &format!("check long.ulp {DENIED} --out first"));
    desk.write("fine.ulp", "kernel k(x: f32) {\n r = neg.f32 x\n return r\n}\nrun 1.0\n");
    let (known, check) = (desk.read("first/baseline.toml"), format!("check fine.ulp {DENIED} --baseline known.toml"));
    desk.write("known.toml", known.replace("\nrun ", "\n# run "));
    assert!(!desk.expect(0, &check).out.contains("fixed"));
    desk.write("known.toml", known.replace("link =", "fixed = true\nlink ="));
    assert!(desk.expect(1, &check).out.contains("new wrong-result: sqrt"));
}
