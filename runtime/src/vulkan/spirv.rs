//! The least that a module must be before a driver sees it.

use targets::ENTRY_POINT;

use crate::Failure;

const MAGIC: u32 = 0x0723_0203;
const HEADER_WORDS: usize = 5;
const OP_ENTRY_POINT: u32 = 15;
const GL_COMPUTE: u32 = 5;

/// Whole SPIR-V instructions, among them the entry point.
///
/// Drivers do not validate, and crash on less. Anything deeper is for `spirv-val`.
pub(super) struct Module<'a>(&'a [u32]);

impl<'a> Module<'a> {
    pub fn new(words: &'a [u32]) -> Result<Self, Failure> {
        let Some(([MAGIC, ..], mut rest)) = words.split_at_checked(HEADER_WORDS) else {
            return Err(Failure::Rejected("the module has no SPIR-V header".into()));
        };
        let mut has_entry_point = false;
        while let Some(first) = rest.first() {
            let Some(([_, operands @ ..], after)) = rest.split_at_checked((first >> 16) as usize) else {
                let at = words.len() - rest.len();
                return Err(Failure::Rejected(format!("the instruction at word {at} has an impossible length")));
            };
            if let (OP_ENTRY_POINT, [GL_COMPUTE, _function, name @ ..]) = (first & 0xffff, operands) {
                let name = name.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0);
                has_entry_point |= name.eq(ENTRY_POINT.bytes());
            }
            rest = after;
        }
        if !has_entry_point {
            return Err(Failure::Rejected(format!("the module has no compute entry point `{ENTRY_POINT}`")));
        }
        Ok(Self(words))
    }

    pub fn words(&self) -> &'a [u32] {
        self.0
    }
}
