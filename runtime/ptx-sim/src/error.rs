//! Why a module could not be read or run.

/// Why a module could not be read or run. Lines count from 1.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// PTX that is certainly wrong, or a launch that does not fit the module.
    #[error("invalid PTX{}: {message}", line.map(|line| format!(" at line {line}")).unwrap_or_default())]
    Invalid {
        /// The line at fault, if it is the text that is wrong.
        line: Option<u32>,
        /// What is wrong.
        message: String,
    },
    /// An instruction, modifier, directive or syntax that the simulator does not know. It may well be valid PTX.
    #[error("line {line} is beyond the PTX simulator: {message}")]
    Unknown {
        /// The line that holds it.
        line: u32,
        /// What is not known.
        message: String,
    },
    /// A thread did something that has no defined result.
    #[error("fault at line {line} in thread {thread}: {fault}")]
    Fault {
        /// The line of the instruction.
        line: u32,
        /// The thread's number in the whole grid.
        thread: usize,
        /// What it did.
        fault: Fault,
    },
    /// The threads kept branching backwards.
    #[error("the loop that ends at line {line} ran past the step limit")]
    StepLimit {
        /// The line of the last backward branch.
        line: u32,
    },
}

/// Something a thread did that has no defined result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    /// An access at this address is neither within one buffer nor within local memory.
    #[error("address {0:#x} is outside the buffers and local memory")]
    OutOfBounds(u64),
    /// This address is not a multiple of the size of the access.
    #[error("address {0:#x} is misaligned")]
    Misaligned(u64),
    /// A store went to this address, in a read-only buffer.
    #[error("address {0:#x} is read-only")]
    ReadOnly(u64),
    /// The thread ran `trap`.
    #[error("a trap was reached")]
    Trap,
}

impl Error {
    pub(crate) fn invalid(line: u32, message: impl Into<String>) -> Self {
        Self::Invalid { line: Some(line), message: message.into() }
    }

    pub(crate) fn declared_twice(line: u32, name: &str) -> Self {
        Self::invalid(line, format!("`{name}` is declared twice"))
    }

    pub(crate) fn in_function(mut self, name: &str) -> Self {
        if let Self::Invalid { message, .. } | Self::Unknown { message, .. } = &mut self {
            *message += &format!(", in function `{name}`");
        }
        self
    }

    pub(crate) fn unknown(line: u32, message: impl Into<String>) -> Self {
        Self::Unknown { line, message: message.into() }
    }
}

pub(crate) type Result<T> = std::result::Result<T, Error>;
