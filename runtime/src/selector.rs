//! Choosing one device among those of a backend.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{Device, Failure, Unavailable};

/// A user's name for a device.
///
/// In text, a number of one or two digits is an index. Anything else, such as `4090`, is part of a name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Selector {
    /// A position in [`Backend::devices`](crate::Backend::devices).
    Index(usize),
    /// The first device whose name contains this, in either case.
    Name(String),
}

/// Blank text was given as a selector. It would match any device, so an unset variable in a script would go unseen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected a device's index or part of its name")]
pub struct EmptySelector;

impl FromStr for Selector {
    type Err = EmptySelector;

    fn from_str(text: &str) -> Result<Self, EmptySelector> {
        let text = text.trim();
        match text.parse() {
            Ok(index) if text.len() <= 2 => Ok(Self::Index(index)),
            _ if text.is_empty() => Err(EmptySelector),
            _ => Ok(Self::Name(text.to_owned())),
        }
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Index(index) => index.fmt(f),
            Self::Name(part) => part.fmt(f),
        }
    }
}

/// The index of the selected device. With no selector, hardware comes before software.
pub(crate) fn select(selector: Option<&Selector>, devices: &[Device]) -> Result<usize, Unavailable> {
    let first_hardware = Selector::Index(devices.iter().position(|device| device.hardware).unwrap_or(0));
    let selector = selector.unwrap_or(&first_hardware);
    let found = match selector {
        Selector::Index(index) => (*index < devices.len()).then_some(*index),
        Selector::Name(part) => {
            devices.iter().position(|device| device.name.to_lowercase().contains(&part.to_lowercase()))
        }
    };
    found.ok_or_else(|| Unavailable::NoMatch {
        selector: selector.clone(),
        names: devices.iter().map(|device| device.name.clone()).collect(),
    })
}

/// Accepts a reopened device only if it is the one from before. When a GPU's driver dies, Vulkan offers a software
/// device in its place.
pub(crate) fn same_device<T>(before: &Device, reopened: Result<(T, Device), Unavailable>) -> Result<T, Failure> {
    let (handle, now) = reopened.map_err(|error| Failure::Lost(error.to_string()))?;
    if now.name != before.name {
        return Err(Failure::Lost(format!("{} is gone, and {} is in its place", before.name, now.name)));
    }
    Ok(handle)
}

#[cfg(test)]
mod tests {
    use targets::VulkanFeatures;

    use super::*;
    use crate::Capabilities;

    fn devices() -> [Device; 3] {
        [("llvmpipe", false), ("NVIDIA H100", true), ("NVIDIA RTX 4090", true)].map(|(name, hardware)| Device {
            name: name.into(),
            driver: String::new(),
            hardware,
            capabilities: Capabilities::Vulkan(VulkanFeatures::COMMON),
        })
    }

    #[test]
    fn hardware_comes_first() {
        assert_eq!(select(None, &devices()), Ok(1));
        assert_eq!(select(None, &devices()[..1]), Ok(0));
    }

    #[test]
    fn selects_by_index_or_name() {
        for (text, index) in [("0", 0), ("2", 2), ("LLVM", 0), ("nvidia", 1), ("4090", 2)] {
            let selector: Selector = text.parse().unwrap();
            assert_eq!(selector.to_string(), text);
            assert_eq!(select(Some(&selector), &devices()), Ok(index), "{text}");
        }
        assert_eq!(" ".parse::<Selector>(), Err(EmptySelector));
    }

    #[test]
    fn an_index_past_the_end_is_not_tried_as_a_name() {
        let error = select(Some(&"4".parse().unwrap()), &devices()).unwrap_err();
        assert_eq!(
            error.to_string(),
            "no device matches `4`; there are: 0: llvmpipe; 1: NVIDIA H100; 2: NVIDIA RTX 4090"
        );
    }
}
