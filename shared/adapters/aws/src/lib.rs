//! farebox on AWS: DynamoDB as its store, EventBridge as its bus, and what its Lambda functions share.

mod bus;
pub mod lambda;
mod names;
mod sdk;
mod stack;
mod store;

pub use bus::EventBridgeBus;
pub use names::StackName;
pub use stack::Stack;
pub use store::DynamoStore;
