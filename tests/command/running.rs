//! Running the command in a folder of its own.

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::Value;
use tempfile::TempDir;

pub const CORPUS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/kernels/corpus");

/// A working folder, and the Vulkan driver that commands in it see.
pub struct Desk {
    folder: TempDir,
    driver: PathBuf,
}

/// How a command ended.
#[derive(Debug)]
pub struct Ended {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Desk {
    /// A desk with no Vulkan driver and no CUDA device.
    pub fn new() -> Self {
        Self::with_driver("none.json".into())
    }

    pub fn with_driver(driver: PathBuf) -> Self {
        Self { folder: tempfile::tempdir().unwrap(), driver }
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: impl AsRef<Path>) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn json(&self, name: impl AsRef<Path>) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// Writes a shell script. It is copied into place, since another test's child may hold a written file open.
    pub fn script(&self, name: &str, body: &str) {
        self.write("script.txt", format!("#!/bin/sh\n{body}\n"));
        assert!(Command::new("cp").arg(self.path("script.txt")).arg(self.path(name)).status().unwrap().success());
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(0o755)).unwrap();
    }

    pub fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ulpfuzz"));
        command
            .args(words.split_whitespace().map(|word| word.replace("CORPUS", CORPUS)))
            .current_dir(self.folder.path());
        command.env("VK_ICD_FILENAMES", &self.driver).env_remove("VK_DRIVER_FILES").env("CUDA_VISIBLE_DEVICES", "");
        command
    }

    pub fn run(&self, words: &str) -> Ended {
        let output = self.command(words).output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Ended { status: output.status.code().unwrap(), out, err }
    }

    /// Runs a command that must exit with `status`.
    #[track_caller]
    pub fn expect(&self, status: i32, words: &str) -> Ended {
        let ended = self.run(words);
        assert_eq!(ended.status, status, "ulpfuzz {words}\n{}{}", ended.out, ended.err);
        ended
    }
}

/// The share of a summary's first target's results that were judged.
pub fn judged_share(summary: &Value) -> f64 {
    let results = summary["targets"][0]["results"].as_object().unwrap();
    1.0 - results["unjudged"].as_f64().unwrap() / results.values().map(|count| count.as_f64().unwrap()).sum::<f64>()
}

pub fn findings(summary: &Value) -> &[Value] {
    summary["findings"].as_array().unwrap()
}
