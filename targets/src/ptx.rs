//! NVIDIA's names for chips and for versions of PTX.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

/// A compute capability: `Sm(90)` is `sm_90`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Sm(pub u16);

/// A version of the PTX ISA, major then minor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct PtxVersion(pub u8, pub u8);

/// Text that names no chip or version.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected a name such as {example}")]
pub struct BadName {
    example: &'static str,
}

impl fmt::Display for Sm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "sm_{}", self.0)
    }
}

impl FromStr for Sm {
    type Err = BadName;

    fn from_str(text: &str) -> Result<Self, BadName> {
        text.strip_prefix("sm_").and_then(|number| number.parse().ok()).map(Self).ok_or(BadName { example: "sm_90" })
    }
}

impl fmt::Display for PtxVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0, self.1)
    }
}

impl FromStr for PtxVersion {
    type Err = BadName;

    fn from_str(text: &str) -> Result<Self, BadName> {
        text.split_once('.')
            .and_then(|(major, minor)| Some(Self(major.parse().ok()?, minor.parse().ok()?)))
            .ok_or(BadName { example: "8.1" })
    }
}
