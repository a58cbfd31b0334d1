//! Where an entry applies.

use std::str::FromStr;

use itertools::Itertools;

use super::Entry;
use crate::{Target, TargetSpec};

/// What a run ran on.
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "as in `finding.json`")]
pub struct Scope {
    pub target: String,
    pub device: String,
    pub driver: String,
    pub deny: Vec<String>,
}

impl From<&Target> for Scope {
    fn from(target: &Target) -> Self {
        let deny = target.rules.denied.iter().map(|freedom| freedom.to_string()).collect();
        Self { target: target.spec.to_string(), device: target.device.name.clone(), driver: target.versions(), deny }
    }
}

impl Scope {
    /// The target as an entry gives it: the device has a line of its own.
    pub(super) fn lasting_target(&self) -> String {
        self.target.parse().map_or_else(|_| self.target.clone(), |spec| TargetSpec { device: None, ..spec }.to_string())
    }

    /// The device's name without what follows in brackets, where lavapipe has its LLVM's version.
    pub(super) fn lasting_device(&self) -> &str {
        self.device.split(" (").next().unwrap_or_default()
    }
}

impl Entry {
    pub(super) fn applies(&self, scope: &Scope) -> bool {
        self.target.as_ref().is_none_or(|target| covers(target, &scope.target))
            && self.device.as_ref().is_none_or(|device| has_words(&scope.device, device))
            && self.driver.as_ref().is_none_or(|driver| has_words(&scope.driver, driver))
            && self.deny.iter().all(|freedom| scope.deny.contains(freedom))
    }
}

fn covers(wanted: &str, actual: &str) -> bool {
    matches!([wanted, actual].map(TargetSpec::from_str), [Ok(wanted), Ok(actual)] if wanted.covers(&actual))
}

/// Whether the words of `part` stand in a row in `text`. So `A10` is not in `A100`, and `22.3` is in `22.3.6`.
fn has_words(text: &str, part: &str) -> bool {
    let [text, part] = [text, part].map(|text| {
        let mut words = text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
        format!(" {} ", words.join(" ").to_lowercase())
    });
    part.trim().is_empty() || text.contains(&part)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_and_device_numbers_restrict_nothing() {
        assert!(covers("ptx-sim,arch=sm_80,llc=llc-19", "ptx-sim,arch=sm_80,llc=build/bin/llc,O=1"));
        assert!(covers("vulkan,device=0", "vulkan,device=1"));
        assert!(!covers("ptx-sim,arch=sm_80", "ptx-sim,arch=sm_90"));
        assert!(!covers("vulkan", "vulkan,llc=llc-22") && !covers("vulkan,llc=llc-22", "vulkan"));
        assert!(covers("amdgpu-sim", "amdgpu-sim,llc=llc-22") && covers("amdgpu-sim,llc=llc-22", "amdgpu-sim"));
        assert!(!covers("cuda", "vulkan"));
    }

    #[test]
    fn a_comma_in_a_value_is_no_separator() {
        let target = "vulkan,device=LLVM 15,, 256 bits,llc=llc,llc-arg=-mattr=+a,,+b".to_owned();
        let scope = Scope { target, device: String::new(), driver: String::new(), deny: Vec::new() };
        assert_eq!(scope.lasting_target(), "vulkan,llc=llc,llc-arg=-mattr=+a,,+b");
        assert!(covers(&scope.lasting_target(), &scope.target));
        assert!(!covers("vulkan,llc=llc,llc-arg=-mattr=+a", &scope.target));
    }

    #[test]
    fn names_match_by_whole_words() {
        assert!(has_words("NVIDIA A10", "nvidia a10") && has_words("Mesa 22.3.6 (LLVM 15)", "Mesa 22.3"));
        assert!(!has_words("NVIDIA A100", "NVIDIA A10") && !has_words("Mesa 22.31", "Mesa 22.3"));
    }
}
