//! The modifiers that follow an arithmetic instruction's operands.

use crate::program::Field;
use crate::syntax::Line;
use crate::table::{Role, Row, Trait};

#[derive(Default)]
pub struct Modifiers {
    pub clamp: bool,
    /// The output modifier, as a power of two.
    pub scale: i32,
    /// `op_sel` and `op_sel_hi`, with a flag for each source.
    pub select: [[bool; 4]; 2],
    /// `neg_lo` and `neg_hi`.
    pub negate: [[bool; 4]; 2],
    /// The flag of `op_sel` that follows those of the sources.
    pub writes_high: bool,
    /// SDWA's `src0_sel` and `src1_sel`.
    pub source_fields: [Option<Field>; 4],
    /// SDWA's `dst_sel`, and whether the rest of the register is kept.
    pub result_field: Option<(Field, bool)>,
}

impl Modifiers {
    /// Takes those that `row` can have out of `line`.
    pub fn take(line: &mut Line, row: &Row) -> Option<Self> {
        let mut modifiers = Self { clamp: line.take("clamp").is_some(), ..Self::default() };
        modifiers.scale = match (line.take("mul"), line.take("div")) {
            (None, None) => 0,
            (Some("2"), None) => 1,
            (Some("4"), None) => 2,
            (None, Some("2")) => -1,
            _ => return None,
        };

        let is_value = |&at: &usize| !row.writes(at) && row.operands[at].role != Role::Mask;
        let sources = (0..row.printed).filter(is_value).count();
        let (is_packed, is_mix) = (row.has(Trait::Packed), row.operands.iter().any(|slot| slot.role == Role::Mix));
        if let Some(list) = line.take("op_sel") {
            let (found, count) = flags(list)?;
            modifiers.select[0] = found;
            match count.checked_sub(sources)? {
                0 => {}
                1 if !is_packed && !is_mix => modifiers.writes_high = found[sources],
                _ => return None,
            }
        }
        let mut each_source = |name, default| match line.take(name) {
            Some(list) => flags(list).filter(|&(_, count)| count == sources).map(|(found, _)| found),
            None => Some([default; 4]),
        };
        if is_packed || is_mix {
            modifiers.select[1] = each_source("op_sel_hi", is_packed)?;
        }
        if is_packed {
            modifiers.negate = [each_source("neg_lo", false)?, each_source("neg_hi", false)?];
        }

        for (slot, name) in modifiers.source_fields.iter_mut().zip(["src0_sel", "src1_sel"]) {
            if let Some(name) = line.take(name) {
                *slot = Some(field(name)?);
            }
        }
        modifiers.result_field = match (line.take("dst_sel"), line.take("dst_unused")) {
            (None, None) => None,
            (Some(name), Some("UNUSED_PAD")) => Some((field(name)?, false)),
            (Some(name), Some("UNUSED_PRESERVE")) => Some((field(name)?, true)),
            _ => return None,
        };
        Some(modifiers)
    }
}

/// A list such as `[0,1]`, and its length.
fn flags(list: &str) -> Option<([bool; 4], usize)> {
    let (mut flags, mut count) = ([false; 4], 0);
    for digit in list.strip_prefix('[')?.strip_suffix(']')?.split(',') {
        *flags.get_mut(count)? = ["0", "1"].iter().position(|&known| known == digit)? == 1;
        count += 1;
    }
    Some((flags, count))
}

fn field(name: &str) -> Option<Field> {
    let (bits, index) = match name.split_once('_') {
        None if name == "DWORD" => (32, 0),
        Some(("WORD", index)) => (16, index.parse::<u8>().ok()?),
        Some(("BYTE", index)) => (8, index.parse().ok()?),
        _ => return None,
    };
    Some(Field { shift: bits * u32::from(index), bits }).filter(|field| field.shift < 32)
}
