//! Passwords in the styles of the usual password managers.

const LOWER: &str = "abcdefghijklmnopqrstuvwxyz";
const UPPER: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
const DIGITS: &str = "0123456789";
const SIGNS: &str = r##"!"#$%&'()*+,-./:;<=>?@[\]^_`{|}~"##;
const WORDS: &str = "abacus bramble cactus dwindle eclipse ferret gusto hamlet igloo jigsaw kelp lantern mural nutmeg \
    oboe pelican quiver rustic saffron thimble unmasked velvet walnut yonder zigzag elk oak overdue sprinkled wobbling";

/// The same series for the same seed, on every platform.
pub struct Generator(pub u64);

impl Generator {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        usize::try_from(self.0 >> 33).unwrap() % limit
    }

    /// Each style is as likely as the others. Two in three random passwords have 8 to 20 characters, the rest up to 64.
    pub fn password(&mut self) -> String {
        let spread = [13, 13, 57][self.below(3)];
        let length = 8 + self.below(spread);
        match self.below(10) {
            // 1Password, Bitwarden and LastPass, Chrome, KeePass with every kind of character or with any, and KeePass as it comes.
            0 => self.mixed(length, &[LOWER, UPPER, DIGITS, "!@.-_*"]),
            1 => self.mixed(length, &[LOWER, UPPER, DIGITS, "!@#$%^&*"]),
            2 => self.mixed(15, &[LOWER, UPPER, DIGITS, "-_.:!"]),
            3 => self.mixed(length, &[LOWER, UPPER, DIGITS, SIGNS]),
            4 => self.mixed(length, &[&[LOWER, UPPER, DIGITS, SIGNS].concat()]),
            5 => self.mixed(length, &[LOWER, UPPER, DIGITS]),
            6 => {
                let mut password = self.mixed(length - 1, &[LOWER, UPPER, DIGITS]);
                password.insert([0, length / 2, length - 1][self.below(3)], self.one_of(SIGNS));
                password
            }
            7 => {
                let sets = 1 + self.below(2);
                self.mixed(length, &[LOWER, UPPER][..sets])
            }
            8 => self.apple(),
            _ => self.passphrase(),
        }
    }

    fn one_of(&mut self, set: &str) -> char {
        set.as_bytes()[self.below(set.len())].into()
    }

    /// Holds at least one character of each set.
    fn mixed(&mut self, length: usize, sets: &[&str]) -> String {
        let all = sets.concat();
        let mut password: String = (sets.len()..length).map(|_| self.one_of(&all)).collect();
        for set in sets {
            password.insert(self.below(password.len() + 1), self.one_of(set));
        }
        password
    }

    /// Three groups of two syllables, with one capital and one digit.
    fn apple(&mut self) -> String {
        let letter = |at: usize| if at % 3 == 1 { "aeiouy" } else { "bcdfghjkmnpqrstvwxz" };
        let mut letters: Vec<_> = (0..18).map(|at| self.one_of(letter(at))).collect();
        letters[self.below(18)].make_ascii_uppercase();
        letters[[5, 6, 11, 12, 17][self.below(5)]] = self.one_of(DIGITS);
        letters.chunks(6).map(String::from_iter).collect::<Vec<_>>().join("-")
    }

    fn passphrase(&mut self) -> String {
        let list: Vec<_> = WORDS.split(' ').collect();
        let mut words: Vec<_> = (0..3 + self.below(4)).map(|_| list[self.below(list.len())].to_owned()).collect();
        if self.below(2) == 0 {
            for word in &mut words {
                word[..1].make_ascii_uppercase();
            }
        }
        if self.below(2) == 0 {
            let at = self.below(words.len());
            words[at].push(self.one_of(DIGITS));
        }
        words.join(&self.one_of("--- ._,").to_string())
    }
}
