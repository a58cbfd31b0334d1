//! Reading a finished module back from its words.

use rspirv::{
    binary::{Consumer, ParseAction, parse_words},
    dr::{self, Loader},
    spirv::Op,
};

/// rspirv's loader, which refuses `OpExecutionModeId`, and those instructions.
#[derive(Default)]
struct Reader(Loader, Vec<dr::Instruction>);

pub fn load(words: &[u32]) -> Option<dr::Module> {
    let mut reader = Reader::default();
    parse_words(words, &mut reader).ok()?;
    let mut module = reader.0.module();
    module.execution_modes.extend(reader.1);
    Some(module)
}

impl Consumer for Reader {
    fn initialize(&mut self) -> ParseAction {
        self.0.initialize()
    }

    fn finalize(&mut self) -> ParseAction {
        self.0.finalize()
    }

    fn consume_header(&mut self, header: dr::ModuleHeader) -> ParseAction {
        self.0.consume_header(header)
    }

    fn consume_instruction(&mut self, instruction: dr::Instruction) -> ParseAction {
        if instruction.class.opcode != Op::ExecutionModeId {
            return self.0.consume_instruction(instruction);
        }
        self.1.push(instruction);
        ParseAction::Continue
    }
}
