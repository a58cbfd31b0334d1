//! The small pieces of PTX text. Names borrow from the text, so reading an instruction allocates nothing.

mod cursor;
mod opcode;
mod operand;
mod types;

pub use cursor::Cursor;
pub use opcode::{Mnemonic, Modifier, Opcode};
pub use operand::{Guard, Literal, Operand, Operands, Term};
pub use types::{Kind, Type};
