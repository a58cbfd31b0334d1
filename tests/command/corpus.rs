//! `kernels/corpus`: each file passes on every chip, and its code is as in the snapshots.
//!
//! A line `# snapshot: TARGET` asks for one. `UPDATE_EXPECT=1 cargo test` writes them again.

use std::{fs, path::PathBuf};

use expect_test::expect_file;
use lowering::PtxProfile;

use crate::running::{CORPUS, Desk};

fn files_in(folder: &str) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_file()).collect()
}

#[test]
fn the_corpus_passes_on_every_chip() {
    for chip in PtxProfile::all().map(|profile| profile.chip()) {
        let out = Desk::new().expect(0, &format!("check CORPUS --target ptx-sim,arch={chip}")).out;
        assert!(chip.0 < 20 || out.lines().all(|line| line.contains(": ok: ")), "{out}");
    }
}

#[test]
fn the_emitted_code_is_as_in_the_snapshots() {
    let (desk, mut count) = (Desk::new(), 0);
    for file in files_in(CORPUS) {
        let name = file.file_stem().unwrap().to_str().unwrap();
        for target in fs::read_to_string(&file).unwrap().lines().filter_map(|line| line.strip_prefix("# snapshot: ")) {
            let code = desk.expect(0, &format!("emit CORPUS/{name}.ulp --target {target}")).out;
            let suffix = target.split([',', '=']).nth(2).map_or("spvasm".to_owned(), |chip| format!("{chip}.ptx"));
            expect_file![format!("{CORPUS}/snapshots/{name}.{suffix}")].assert_eq(&code);
            count += 1;
        }
    }
    assert_eq!(count, files_in(&format!("{CORPUS}/snapshots")).len(), "a snapshot belongs to no file");
}

#[test]
#[ignore = "needs spirv-val, and the spirv-as beside it"]
fn the_spirv_snapshots_assemble_to_valid_modules() {
    let (desk, spirv_val) = (Desk::new(), test_tools::spirv_val());
    for file in
        files_in(&format!("{CORPUS}/snapshots")).into_iter().filter(|file| file.extension().unwrap() == "spvasm")
    {
        let mut assemble = std::process::Command::new(spirv_val.with_file_name("spirv-as"));
        assert!(
            assemble
                .args(["--target-env", "vulkan1.1", "-o"])
                .arg(desk.path("a.spv"))
                .arg(&file)
                .status()
                .unwrap()
                .success()
        );
        let mut validate = std::process::Command::new(&spirv_val);
        assert!(validate.args(["--target-env", "vulkan1.1"]).arg(desk.path("a.spv")).status().unwrap().success());
    }
}
