//! Everything that writes. A handler reads records, asks the rules, and commits.

pub mod book;
pub mod close;
pub mod commands;
mod content;
mod overdue;
mod payments;
pub mod publish;
mod rebuild;
mod resume_numbering;
pub mod stream;
