//! The commands of `docs/nightly.md` and of the GitHub workflow, taken from those files.

use std::{fs, process::Command};

use test_tools::Lavapipe;

use crate::running::{Desk, Ended};

/// A desk that is the home of a user whose `cargo install` gives the built command, and whose crontab is a file.
fn home() -> Desk {
    let desk = Desk::new();
    fs::create_dir_all(desk.path(".cargo/bin")).unwrap();
    let install = format!("ln -sf '{}' ~/.cargo/bin/ulpfuzz", env!("CARGO_BIN_EXE_ulpfuzz"));
    desk.script(".cargo/bin/cargo", &format!("[ \"$1 $2 $3 $4\" = 'install --locked --git address' ] && {install}"));
    desk.script(".cargo/bin/crontab", "[ \"$1\" = - ] && cat >~/crontab");
    desk
}

/// Runs a script, on a fixed and small number of kernels in place of each time limit.
fn shell(desk: &Desk, script: &str) -> Ended {
    let shorten = |line: &str| {
        let seed = if line.contains("--seed") { "" } else { " --seed 1" };
        let limit = format!("--kernels 96 --inputs 64 --types f32{seed}");
        line.replace("--time 10m", &limit).replace("--time 1h", &limit) + "\n"
    };
    let mut bash = Command::new("bash");
    bash.args(["-c", &script.lines().map(shorten).collect::<String>()]).current_dir(desk.path(""));
    let path = format!("{}:{}", desk.path(".cargo/bin").display(), std::env::var("PATH").unwrap());
    bash.env("HOME", desk.path("")).env("PATH", path).env("URL", "address").env_remove("VK_DRIVER_FILES");
    let output = bash.env("VK_ICD_FILENAMES", Lavapipe::Debian.icd()).output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ended { status: output.status.code().unwrap(), out, err }
}

#[test]
#[ignore = "needs lavapipe"]
fn the_page_leads_to_a_job_that_speaks_only_of_trouble() {
    let page = include_str!("../../docs/nightly.md");
    let blocks: String = page.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    let desk = home();
    desk.write("failed", "");
    let ended = shell(&desk, &format!("trap 'echo \"$? $BASH_COMMAND\" >>~/failed' ERR\n{blocks}"));
    let failed = desk.read("failed");
    let is_first_run = |line: &str| line.starts_with("1 ulpfuzz run") && line.ends_with("--out first");
    assert!(failed.lines().all(is_first_run), "{failed}{ended:?}");
    assert_eq!(desk.json("ulpfuzz/merged/summary.json")["complete"], true);

    let crontab = desk.read("crontab");
    let job = crontab.splitn(6, ' ').last().unwrap();
    let night = shell(&desk, job);
    assert_eq!((night.status, night.out + &night.err), (0, String::new()));

    let broken = shell(&desk, &format!("VK_ICD_FILENAMES=none.json {job}"));
    assert!(broken.status == 3 && broken.out.contains("is not available"), "{broken:?}");

    if !failed.is_empty() {
        desk.write("ulpfuzz/baseline.toml", "");
        let woken = shell(&desk, job);
        assert!(woken.status == 1 && woken.out.contains("new finding"), "{woken:?}");
    }
}

#[test]
#[ignore = "needs lavapipe"]
fn the_workflow_fails_in_its_merge_unless_all_is_known_and_whole() {
    let workflow = include_str!("../../recipes/github-actions.yml");
    let steps: Vec<_> = workflow.lines().filter_map(|line| line.trim().strip_prefix("- run: ")).collect();
    let [install, shard, _, merge] = steps[..] else { panic!("{steps:?}") };
    let desk = home();
    let night = |second_device: &str| {
        let shard = |at, device| {
            format!("SHARD={at}/2 TARGET=vulkan,device={device}\n{shard}\necho shard $?\nmv ulpfuzz.out shards/{at}")
        };
        let (first, second) = (shard(0, "llvmpipe"), shard(1, second_device));
        let settings = "SOURCE=address COMMIT=1 BASELINE=baseline.toml GITHUB_RUN_ID=12345678901";
        shell(&desk, &format!("{settings}\nrm -rf shards report; mkdir shards\n{install}\n{first}\n{second}\n{merge}"))
    };
    desk.write("baseline.toml", "");
    let first = night("llvmpipe");
    let has_findings = !crate::running::findings(&desk.json("report/summary.json")).is_empty();
    assert!(first.status == i32::from(has_findings) && first.out.matches("shard 0\n").count() == 2, "{first:?}");

    desk.write("baseline.toml", desk.read("report/baseline.toml"));
    assert_eq!(night("llvmpipe").status, 0);
    let broken = night("H100");
    assert!(broken.status > 1 && broken.out.contains("shard 1\n"), "{broken:?}");
}
