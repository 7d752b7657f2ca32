//! The local stand-in for streams, bus and queues. It knows no service: the wiring names the consumers, and their
//! descriptors say what each receives. Every message reaches its handler through [`farebox_platform::delivery::deliver`].
//!
//! | on a stack | here |
//! |---|---|
//! | the bus's rules | [`Router`] |
//! | a queue, with its redelivery | [`Mailbox`] |
//! | the ingest queue | [`Inbox`] |
//! | streams and the relay | [`LogDispatcher`], with a cursor for each consumer and table |

mod cursor;
mod inbox;
mod log;
mod mailbox;
mod router;

pub use inbox::{Inbox, Submitted};
pub use log::LogDispatcher;
pub use mailbox::Mailbox;
pub use router::{Router, Switch};
