//! What an installed command says of itself.

use std::process::Command;

use crate::running::Desk;

#[test]
fn the_version_names_the_commit() {
    let mut git = Command::new("git");
    git.args(["--git-dir", concat!(env!("CARGO_MANIFEST_DIR"), "/.git"), "rev-parse", "HEAD"]);
    let head = git.output().map(|output| String::from_utf8(output.stdout).unwrap()).unwrap_or_default();
    let start = format!("ulpfuzz {} ({}", env!("CARGO_PKG_VERSION"), head.get(..12).unwrap_or_default());
    let version = Desk::new().expect(0, "--version").out;
    assert!(version.starts_with(&start), "{version}");
}

#[test]
fn bash_completes_commands_and_options() {
    let desk = Desk::new();
    desk.write("completions", desk.expect(0, "completions bash").out);
    let complete = |words: &str| {
        let script = format!(
            "source completions; COMP_WORDS=(ulpfuzz {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
             _ulpfuzz ulpfuzz \"${{COMP_WORDS[-1]}}\" \"${{COMP_WORDS[-2]}}\"; echo \"${{COMPREPLY[@]}}\""
        );
        let output = Command::new("bash").args(["-c", &script]).current_dir(desk.path("")).output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    };
    assert_eq!([complete("sw"), complete("run --se"), complete("wor")], ["sweep\n", "--seed\n", "\n"]);
}

#[test]
fn other_shells_have_completions_too() {
    let desk = Desk::new();
    for shell in ["zsh", "fish"] {
        assert!(desk.expect(0, &format!("completions {shell}")).out.contains("seed"));
    }
    assert!(desk.expect(2, "completions bsh").err.contains("bash"));
}
