//! People's names, where the layout gives them away.

mod lists;

pub use lists::{is_given_name, is_well_known};
