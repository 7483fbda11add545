//! Notes which texts are searched, for the tests of what is read again on a later turn.

use std::cell::RefCell;

thread_local! {
    pub static READ: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

pub(super) fn note_reading(text: &[u16]) {
    READ.with_borrow_mut(|read| read.push(String::from_utf16_lossy(text)));
}
