//! Finds the commit for `--version`.

use std::{fs, path::Path, process::Command};

const COMMIT_DIGITS: usize = 12;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let commit = packaged().or_else(checked_out).unwrap_or_else(|| "unknown commit".to_owned());
    println!("cargo::rustc-env=ULPFUZZ_COMMIT={commit}");
}

/// The commit that `cargo package` recorded.
fn packaged() -> Option<String> {
    const RECORD: &str = ".cargo_vcs_info.json";
    let record = fs::read_to_string(RECORD).ok()?;
    println!("cargo::rerun-if-changed={RECORD}");
    let commit = record.split('"').skip_while(|&word| word != "sha1").nth(2)?.get(..COMMIT_DIGITS)?;
    Some(commit.to_owned())
}

fn checked_out() -> Option<String> {
    // A copy inside another project must not take that project's commit.
    Path::new(".git").exists().then_some(())?;
    let branch = git(&["symbolic-ref", "HEAD"]);
    for name in ["HEAD", "logs/HEAD"].into_iter().chain(branch.as_deref()) {
        if let Some(path) = git(&["rev-parse", "--git-path", name]).filter(|path| Path::new(path).exists()) {
            println!("cargo::rerun-if-changed={path}");
        }
    }
    Some(git(&["rev-parse", "HEAD"])?.get(..COMMIT_DIGITS)?.to_owned())
}

fn git(arguments: &[&str]) -> Option<String> {
    let output = Command::new("git").args(arguments).output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8(output.stdout).ok()?.trim().to_owned())
}
