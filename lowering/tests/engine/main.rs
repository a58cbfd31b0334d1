//! The engine against the reference and against the targets' own validators, with no device.

mod profiles;
mod rules;
mod validators;
