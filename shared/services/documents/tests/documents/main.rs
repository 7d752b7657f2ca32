mod pdf;
mod samples;
mod ubl;
