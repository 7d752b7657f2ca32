//! Takes messages and stored facts to the services that consume them.

pub(crate) mod backlog;
pub(crate) mod catch_up;
pub(crate) mod plain_rides;
pub(crate) mod routing;
pub(crate) mod sending;
pub(crate) mod submit;
