mod cache;
mod evolution;
