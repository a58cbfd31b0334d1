//! The engine against the reference and against the targets' own validators, with no device.

mod docs;
mod rules;
mod validators;
