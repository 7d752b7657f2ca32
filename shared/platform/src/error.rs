use std::fmt::Display;
use std::sync::Arc;

use farebox_contract::{Code, Invalid, Overflow};

/// Something outside the input went wrong. The same call may work later, so retry it and never quarantine.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Fault {
    /// Set where the fault lasts until an operator has done something.
    pub code: Option<Code>,
    message: Arc<str>,
}

impl Fault {
    pub fn new(message: impl Display) -> Self {
        Self { code: None, message: message.to_string().into() }
    }

    pub fn with_code(code: Code, message: impl Display) -> Self {
        Self { code: Some(code), ..Self::new(message) }
    }
}

/// A request that was understood and not carried out.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    pub code: Code,
    /// It names no command, flag or route. Each interface adds its own remedy, by the code.
    pub message: String,
}

/// Why an operation did not happen, named for what the caller should do next.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// Mend the input.
    #[error(transparent)]
    Invalid(#[from] Invalid),
    /// Check the id.
    #[error(transparent)]
    NotFound(Refusal),
    /// The state forbids it; the message says what would have to change.
    #[error(transparent)]
    Refused(Refusal),
    /// Try again.
    #[error(transparent)]
    Fault(#[from] Fault),
}

impl Error {
    pub fn not_found(code: Code, message: impl Into<String>) -> Self {
        Self::NotFound(Refusal { code, message: message.into() })
    }

    pub fn refused(code: Code, message: impl Into<String>) -> Self {
        Self::Refused(Refusal { code, message: message.into() })
    }

    pub fn code(&self) -> Code {
        match self {
            Self::Invalid(invalid) => invalid.code,
            Self::NotFound(refusal) | Self::Refused(refusal) => refusal.code,
            Self::Fault(fault) => fault.code.unwrap_or(Code::Unavailable),
        }
    }
}

impl From<Overflow> for Error {
    fn from(overflow: Overflow) -> Self {
        Self::refused(Code::AmountTooLarge, overflow.to_string())
    }
}
