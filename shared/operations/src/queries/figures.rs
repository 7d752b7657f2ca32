pub use crate::jobs::figures::figures;
