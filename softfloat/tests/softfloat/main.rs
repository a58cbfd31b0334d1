//! The softfloat against its peers, against known answers, and against itself under other conditions.

mod conditions;
mod known;
mod peers;
