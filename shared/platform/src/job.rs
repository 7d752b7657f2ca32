//! A resumable job.
