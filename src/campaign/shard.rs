//! One part of a campaign that several machines share.

use std::{fmt, ops::Range, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::cases::BLOCK;

/// `K/N`: every Nth block of cases, from block K.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Shard {
    /// K, from 0.
    pub index: u64,
    /// N.
    pub count: u64,
}

impl Shard {
    /// The only shard of a campaign that is not divided.
    pub const WHOLE: Self = Self { index: 0, count: 1 };
    const MOST: u64 = 1 << 20;

    /// The number of its case at `position`.
    pub(super) fn case(self, position: u64) -> u64 {
        (position / BLOCK * self.count + self.index) * BLOCK + position % BLOCK
    }

    /// The numbers of its cases at these `positions`.
    pub(super) fn cases(self, positions: Range<u64>) -> impl Iterator<Item = Range<u64>> {
        (positions.start / BLOCK..positions.end.div_ceil(BLOCK)).map(move |block| {
            self.case(positions.start.max(block * BLOCK))..self.case(positions.end.min((block + 1) * BLOCK) - 1) + 1
        })
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers =
            text.split_once('/').and_then(|(index, count)| index.trim().parse().ok().zip(count.trim().parse().ok()));
        match numbers.ok_or("expected K/N, such as 0/4")? {
            (_, count) if !(1..=Self::MOST).contains(&count) => Err(format!("there can be 1 to {} shards", Self::MOST)),
            (index, count) if index >= count => {
                Err(format!("shards count from 0, so the last of {count} is {}/{count}", count - 1))
            }
            (index, count) => Ok(Self { index, count }),
        }
    }
}

impl TryFrom<String> for Shard {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}
