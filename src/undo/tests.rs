#![cfg(unix)]

use std::{
    collections::BTreeMap,
    fs,
    os::unix::fs::{PermissionsExt, symlink},
    path::{Path, PathBuf},
};

use super::{Call, Direction, Lack, Lacking, Outcome, Targets, Undo};
use crate::config::UndoSettings;

struct Desk {
    undo: Undo,
    work: PathBuf,
    folder: tempfile::TempDir,
    turns: usize,
}

impl Desk {
    fn new(max_mb: u32) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let work = folder.path().canonicalize().unwrap().join("work");
        fs::create_dir(&work).unwrap();
        let undo =
            Undo::new(folder.path(), UndoSettings { max_mb: max_mb.try_into().unwrap(), ..UndoSettings::default() });
        Self { undo, work, folder, turns: 0 }
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.work.join(name), content).unwrap();
    }

    /// With no `names` it is a script.
    fn start(&self, names: &[PathBuf]) -> Option<Lacking> {
        let targets = Targets {
            paths: names.iter().map(|name| self.work.join(name)).collect(),
            workspace: names.is_empty().then(|| self.work.clone()),
        };
        self.undo.save(Call { session: "main", task: &format!("1/{}", self.turns), id: "call" }, &targets).unwrap()
    }

    /// A turn of one call.
    fn turn(&mut self, names: &[&str], work: impl FnOnce(&Self)) -> Option<Lacking> {
        self.turns += 1;
        let lacking = self.start(&names.iter().map(PathBuf::from).collect::<Vec<_>>());
        work(self);
        self.undo.finish("call").unwrap();
        lacking
    }

    fn revert(&self, direction: Direction, force: bool) -> Vec<Outcome> {
        let latest = self.undo.turns(None).unwrap()[0].number;
        self.undo.revert(latest, direction, force).unwrap().into_iter().map(|(_, outcome)| outcome).collect()
    }

    fn tree(&self) -> BTreeMap<PathBuf, (u32, Vec<u8>)> {
        let (mut tree, mut unread) = (BTreeMap::new(), vec![self.work.clone()]);
        while let Some(path) = unread.pop() {
            let about = fs::symlink_metadata(&path).unwrap();
            let content = match fs::read_link(&path) {
                Ok(target) => target.into_os_string().into_encoded_bytes(),
                Err(_) => fs::read(&path).unwrap_or_default(),
            };
            unread.extend(
                fs::read_dir(&path).into_iter().flatten().filter(|_| about.is_dir()).map(|entry| entry.unwrap().path()),
            );
            tree.insert(path, (about.permissions().mode(), content));
        }
        tree
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.work.join(name)).unwrap()
    }
}

fn remove(path: &Path) {
    fs::remove_dir_all(path).or_else(|_| fs::remove_file(path)).ok();
}

/// One that lies behind no link.
fn any_path(random: &mut fastrand::Rng, root: &Path) -> PathBuf {
    let mut path = root.to_owned();
    for _ in 0..random.usize(1..4) {
        path.push(["a", "b", "a b", "é"][random.usize(..4)]);
        if path.is_symlink() || path.is_file() {
            break;
        }
    }
    path
}

#[test]
fn random_operations_are_undone_and_redone_exactly() {
    for seed in 0..25 {
        let (mut random, mut desk) = (fastrand::Rng::with_seed(seed), Desk::new(64));
        let mut trees = vec![desk.tree()];
        for _ in 0..8 {
            desk.turns += 1;
            for _ in 0..random.usize(1..6) {
                let paths = [(); 2].map(|()| any_path(&mut random, &desk.work));
                let [path, other] = &paths;
                assert_eq!(desk.start(if random.bool() { &paths } else { &[] }), None);
                fs::create_dir_all(path.parent().unwrap()).unwrap();
                let mode = fs::Permissions::from_mode([0o700, 0o755, 0o750][random.usize(..3)]);
                let content: Vec<_> = (0..random.usize(..3)).map(|_| random.u8(..)).collect();
                let operation = random.u8(..8);
                if matches!(operation, 0 | 1) || path.is_symlink() {
                    remove(path);
                }
                match operation {
                    0 => Ok(()),
                    1 => symlink(["a", "../b", "nowhere"][random.usize(..3)], path),
                    2 => fs::create_dir(path),
                    3 => fs::rename(path, other),
                    4 => fs::set_permissions(path, mode),
                    _ => fs::write(path, content),
                }
                .ok();
                desk.undo.finish("call").unwrap();
            }
            trees.push(desk.tree());
        }
        trees.dedup();
        let turns = desk.undo.turns(None).unwrap();
        assert_eq!(turns.len() + 1, trees.len(), "seed {seed}");
        for (turn, tree) in turns.iter().zip(trees.iter().rev().skip(1)) {
            let outcomes = desk.undo.revert(turn.number, Direction::Undo, false).unwrap();
            assert_eq!(desk.tree(), *tree, "seed {seed}: {outcomes:?}");
        }
        for (turn, tree) in turns.iter().rev().zip(&trees[1..]) {
            let outcomes = desk.undo.revert(turn.number, Direction::Redo, false).unwrap();
            assert_eq!(desk.tree(), *tree, "seed {seed}: {outcomes:?}");
        }
    }
}

#[test]
fn a_later_edit_is_left_unless_forced_and_then_comes_back_with_redo() {
    let mut desk = Desk::new(64);
    desk.write("a", "first");
    desk.turn(&["a"], |desk| desk.write("a", "the agent's"));
    desk.write("a", "mine");
    assert_eq!((desk.revert(Direction::Undo, false), desk.read("a")), (vec![Outcome::Changed], "mine".into()));
    assert_eq!((desk.revert(Direction::Undo, true), desk.read("a")), (vec![Outcome::Restored], "first".into()));
    assert_eq!((desk.revert(Direction::Redo, false), desk.read("a")), (vec![Outcome::Restored], "mine".into()));
}

#[test]
fn the_users_work_between_turns_and_their_repository_are_not_touched() {
    let mut desk = Desk::new(64);
    fs::create_dir(desk.work.join(".git")).unwrap();
    desk.turn(&[], |_| {});
    desk.write("mine", "kept");
    desk.turn(&[], |desk| {
        desk.write(".git/HEAD", "moved");
        fs::create_dir(desk.work.join("out")).unwrap();
    });
    desk.write("out/mine", "kept");
    assert_eq!(desk.revert(Direction::Undo, true), [Outcome::Changed]);
    assert_eq!(["mine", "out/mine", ".git/HEAD"].map(|name| desk.read(name)), ["kept", "kept", "moved"]);
}

#[test]
fn after_a_kill_what_was_lost_comes_back_and_nothing_new_is_removed() {
    for names in [&[PathBuf::new()][..], &[]] {
        let mut desk = Desk::new(64);
        desk.write("a", "first");
        desk.start(names);
        desk.write("a", "");
        desk.write("new", "anybody's");
        desk.undo = Undo::new(desk.folder.path(), UndoSettings::default());
        assert_eq!(desk.revert(Direction::Undo, false), [Outcome::Restored]);
        assert_eq!((desk.read("a"), desk.read("new")), ("first".into(), "anybody's".into()));
    }
}

#[test]
fn what_has_no_sound_copy_is_named_and_left() {
    let mut desk = Desk::new(1);
    desk.write("large", vec![1; 300_000]);
    desk.write("small", "first");
    assert!(desk.turn(&[], |desk| ["large", "small"].into_iter().for_each(|name| desk.write(name, "x"))).is_some());
    fs::write(desk.undo.copies.path(&blake3::hash(b"first").to_hex()), "rotten").unwrap();
    let outcomes = desk.revert(Direction::Undo, true);
    assert_eq!(outcomes, [Outcome::Lacking(Lack::TooLarge), Outcome::Failed("its copy is gone or damaged".into())]);
    assert_eq!((desk.tree().len(), desk.read("small")), (3, "x".into()));
}

#[test]
fn old_turns_make_room_and_copies_are_private_and_expire() {
    let mut desk = Desk::new(1);
    for n in 0..12 {
        assert_eq!(desk.turn(&["a"], |desk| desk.write("a", vec![n; 200_000])), None);
    }
    let copies =
        || fs::read_dir(&desk.undo.copies.0).unwrap().map(|copy| copy.unwrap().metadata().unwrap()).collect::<Vec<_>>();
    assert!(copies().len() <= 5 && copies().iter().all(|copy| copy.permissions().mode() & 0o777 == 0o600));
    assert_eq!(desk.revert(Direction::Undo, false), [Outcome::Restored]);
    desk.undo.expire(0).unwrap();
    assert!(copies().is_empty() && desk.undo.turns(None).unwrap().is_empty());
}

#[test]
fn a_file_is_the_agents_own_until_somebody_else_changes_it() {
    let mut desk = Desk::new(64);
    desk.write("theirs", "a");
    desk.turn(&[], |desk| ["theirs", "own", "shared"].into_iter().for_each(|name| desk.write(name, "b")));
    desk.write("shared", "mine");
    desk.turn(&[], |desk| ["own", "shared"].into_iter().for_each(|name| desk.write(name, "c")));
    assert_eq!(
        ["theirs", "own", "shared", ""].map(|name| desk.undo.is_own("1", &desk.work.join(name))),
        [false, true, false, false]
    );
    assert!(!desk.undo.is_own("2", &desk.work.join("own")));
}

#[test]
fn the_home_folder_is_no_workspace() {
    let targets =
        Targets { workspace: std::env::home_dir().map(|home| home.canonicalize().unwrap()), ..Targets::default() };
    assert!(Desk::new(1).undo.save(Call { session: "a", task: "1/1", id: "1" }, &targets).unwrap().is_some());
}

/// Its one turn deleted `/project/mail` and changed `/project/run.sh`.
#[test]
fn the_sample_of_format_1_is_undone_whole() {
    let desk = Desk::new(64);
    let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("__test__/samples/format-2/fogclaw/undo");
    fs::create_dir_all(&desk.undo.copies.0).unwrap();
    fs::copy(sample.join("index.sqlite"), desk.undo.folder.join("index.sqlite")).unwrap();
    for copy in fs::read_dir(sample.join("copies")).unwrap().map(Result::unwrap) {
        fs::copy(copy.path(), desk.undo.copies.0.join(copy.file_name())).unwrap();
    }
    let move_here = "UPDATE changes SET path = CAST(? || substr(path, length('/project') + 1) AS BLOB)";
    desk.undo.with(|index| index.run(move_here, [desk.work.to_str()])).unwrap();
    desk.write("run.sh", "");
    fs::set_permissions(desk.work.join("run.sh"), fs::Permissions::from_mode(0o644)).unwrap();

    assert!(desk.revert(Direction::Undo, false).iter().all(|outcome| *outcome == Outcome::Restored));
    let tree = desk.tree();
    let at = |name: &str| (tree[&desk.work.join(name)].0 & 0o777, &tree[&desk.work.join(name)].1[..]);
    assert_eq!(at("run.sh"), (0o755, &b"echo hello\n"[..]));
    assert_eq!([at("mail"), at("mail/a.eml")], [(0o700, &b""[..]), (0o600, &b"Subject: Lunch\n"[..])]);
    assert_eq!(at("mail/latest").1, b"a.eml");
}
