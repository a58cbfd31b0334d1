//! NVIDIA's PTX assembler, as an outside program.

use std::{
    fs, io,
    path::{Path, PathBuf},
    process::{Command, ExitStatus, Stdio},
};

use targets::{PtxVersion, Sm};

use crate::{Failure, Unavailable};

/// An assembler that has said what it is.
pub struct Ptxas {
    program: PathBuf,
    /// Such as `ptxas 13.0.88`.
    pub name: String,
    /// The newest PTX that it reads.
    pub newest_ptx: PtxVersion,
    /// The chips that it compiles for, oldest first. There is at least one.
    pub chips: Vec<Sm>,
}

impl Ptxas {
    /// Asks `program` what it is and what it takes.
    pub fn open(program: &Path) -> Result<Self, Unavailable> {
        let ask = |flag| match Command::new(program).arg(flag).stdin(Stdio::null()).output() {
            Ok(output) if output.status.success() => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
            Ok(output) => Err(unusable(program, format!("{flag} ended with {}", output.status))),
            Err(error) => Err(unusable(program, error.to_string())),
        };

        let banner = ask("--version")?;
        let (release, ptx_of_release) =
            release(&banner).ok_or_else(|| unusable(program, "--version names no CUDA release".into()))?;
        // Old releases lack this flag.
        let versions = ask("--list-version").unwrap_or_default();
        let newest_ptx = versions.split_whitespace().filter_map(|word| word.parse().ok()).max();

        let mut chips: Vec<Sm> = ask("--help")?.split('\'').filter_map(|quoted| quoted.parse().ok()).collect();
        if chips.is_empty() {
            return Err(unusable(program, "--help names no chip".into()));
        }
        chips.sort();
        chips.dedup();

        let name = format!("ptxas {release}");
        Ok(Self { program: program.into(), name, newest_ptx: newest_ptx.unwrap_or(ptx_of_release), chips })
    }

    pub(crate) fn require(&self, chip: Sm) -> Result<(), Unavailable> {
        if !self.chips.contains(&chip) {
            return Err(unusable(&self.program, format!("{} does not compile for {chip}", self.name)));
        }
        Ok(())
    }

    /// The chip itself, or else the next newer one that this ptxas knows.
    pub fn chip_for(&self, wanted: Sm) -> Option<Sm> {
        self.chips.iter().copied().find(|&chip| chip >= wanted)
    }

    /// Assembles `ptx` for the chip that it names, or else the next newer one that this ptxas knows.
    pub(crate) fn validate(&self, ptx: &str) -> Result<(), Failure> {
        let named = target(ptx).unwrap_or("sm_10");
        // A name such as `sm_90a`, which no other chip can stand in for, does not parse and so is passed on.
        let known = named.parse().ok().and_then(|wanted| self.chip_for(wanted));
        self.assemble(ptx, &known.map_or_else(|| named.to_owned(), |chip| chip.to_string()), None).map(drop)
    }

    /// Compiles `ptx` to a cubin.
    pub(crate) fn assemble(&self, ptx: &str, chip: &str, optimisation: Option<u8>) -> Result<Vec<u8>, Failure> {
        let lost = |reason| Failure::Lost(unusable(&self.program, reason).to_string());
        let (status, log, cubin) = self.execute(ptx, chip, optimisation).map_err(|error| lost(error.to_string()))?;
        match status.code() {
            Some(0) => Ok(cubin),
            // ptxas itself fails with 255. The codes from 126 up are a wrapper script's: it could not start the
            // program, or saw it die of a signal.
            Some(126 | 127) => Err(lost(log)),
            Some(128..255) | None => Err(Failure::Crashed(format!("ptxas ended with {status}\n{log}"))),
            Some(_) => Err(refusal(log)),
        }
    }

    /// Returns the status, the log and any cubin. The files have ordinary names, which wrapper scripts look for.
    fn execute(&self, ptx: &str, chip: &str, optimisation: Option<u8>) -> io::Result<(ExitStatus, String, Vec<u8>)> {
        let folder = tempfile::Builder::new().prefix("ulpfuzz-").tempdir()?;
        let (source, object) = (folder.path().join("module.ptx"), folder.path().join("module.cubin"));
        fs::write(&source, ptx)?;
        let output = Command::new(&self.program)
            .arg(format!("-arch={chip}"))
            .args(optimisation.map(|level| format!("-O{level}")))
            .arg("-o")
            .args([&object, &source])
            .stdin(Stdio::null())
            .output()?;
        // Without the folder's name, equal errors have equal logs.
        let log = String::from_utf8_lossy(&output.stderr).replace(&format!("{}/", folder.path().display()), "");
        Ok((output.status, log.trim().to_owned(), fs::read(object).unwrap_or_default()))
    }
}

/// Tells from the log of a failed compilation, by ptxas or by the JIT, whether the code or the compiler is at fault.
pub fn refusal(log: String) -> Failure {
    const OWN_FAULTS: [&str; 3] = ["internal error", "internal compiler error", "memory allocation failure"];
    let lowercase = log.to_lowercase();
    if OWN_FAULTS.iter().any(|fault| lowercase.contains(fault)) {
        Failure::Crashed(log)
    } else {
        Failure::Rejected(log)
    }
}

/// The newest PTX that a CUDA release is known to take, by the release history in the PTX manual.
pub(crate) fn newest_ptx(major: u8, minor: u8) -> PtxVersion {
    match (major, minor) {
        // CUDA 12.6 brought no new PTX.
        (12, 6..) => PtxVersion(8, minor - 1),
        // The numbers may part again, so do not guess at later releases.
        _ => PtxVersion(major.saturating_sub(4), minor).min(PtxVersion(9, 5)),
    }
}

fn unusable(program: &Path, reason: String) -> Unavailable {
    Unavailable::Ptxas { program: program.display().to_string(), reason }
}

/// Reads a banner that holds `release 13.0, V13.0.88`.
fn release(banner: &str) -> Option<(&str, PtxVersion)> {
    let release = banner.split_once(", V")?.1.split_whitespace().next()?;
    let mut numbers = release.split('.').map(|number| number.parse().ok());
    Some((release, newest_ptx(numbers.next()??, numbers.next()??)))
}

/// The chip in the module's `.target` directive.
fn target(ptx: &str) -> Option<&str> {
    ptx.lines()
        .flat_map(|line| line.split_once("//").map_or(line, |(code, _)| code).split([' ', '\t', ',']))
        .skip_while(|&word| word != ".target")
        .find(|word| word.starts_with("sm_"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_release() {
        let banner = "ptxas: NVIDIA (R) Ptx optimizing assembler\nCuda compilation tools, release 12.8, V12.8.93\n";
        assert_eq!(release(banner), Some(("12.8.93", PtxVersion(8, 7))));
        assert_eq!(release("true (GNU coreutils) 9.1"), None);
    }

    #[test]
    fn knows_the_ptx_of_each_release() {
        let releases = [(11, 0), (11, 8), (12, 5), (12, 6), (12, 9), (13, 0), (14, 0)];
        let versions = releases.map(|(major, minor)| newest_ptx(major, minor).to_string());
        assert_eq!(versions, ["7.0", "7.8", "8.5", "8.5", "8.8", "9.0", "9.5"]);
    }

    #[test]
    fn finds_the_target() {
        assert_eq!(target("// .target sm_20\n.version 8.0\r\n\t.target\tsm_90a, debug\r\n"), Some("sm_90a"));
        assert_eq!(target(".version 8.0 .target sm_52// old"), Some("sm_52"));
        assert_eq!(target(".version 8.0"), None);
    }
}
