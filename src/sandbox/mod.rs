//! Wraps a shell command in bubblewrap, with the limits of a level.

mod fault;
#[cfg(target_os = "linux")]
mod seccomp;

use std::{
    collections::BTreeMap,
    fmt::Display,
    num::NonZeroU32,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use once_cell::sync::OnceCell;

use crate::{
    config::{RouterSettings, SandboxSettings, Sensitivity},
    fs::resolve,
};
pub use fault::Fault;

/// Scratch folders, and the places of the sockets through which a command could ask a daemon to act for it.
const EMPTIED: [&str; 3] = ["/tmp", "/var/tmp", "/run"];
const ALWAYS: &str = "--die-with-parent --new-session --cap-drop ALL";

#[derive(Clone, Copy)]
enum Scratch {
    Limited,
    /// Bubblewrap before 0.7, as on Ubuntu 22.04, cannot limit a scratch folder.
    Unlimited,
}

pub struct Sandbox {
    settings: BTreeMap<Sensitivity, SandboxSettings>,
    bubblewrap: PathBuf,
    state: PathBuf,
    /// For each level, set once a trial command has run in it.
    works: [OnceCell<Scratch>; 4],
}

impl Sandbox {
    pub fn new(settings: &RouterSettings, state: &Path) -> Self {
        let bubblewrap = settings.bubblewrap.clone().unwrap_or_else(|| "bwrap".into());
        Self { settings: settings.sandbox.clone(), bubblewrap, state: resolve("", state), works: Default::default() }
    }

    pub fn is_on(&self, level: Sensitivity) -> bool {
        self.settings.get(&level).and_then(|settings| settings.enabled).unwrap_or(level >= Sensitivity::Sensitive)
    }

    /// The command line that runs `command` inside, or why there is no sandbox.
    pub fn wrap(&self, command: &str, workspace: &Path, level: Sensitivity) -> Result<String, String> {
        let line = self.try_out(workspace, level).and_then(|scratch| self.line(command, workspace, level, scratch));
        line.map_err(|fault| fault.to_string())
    }

    /// Why a trial command does not run at this level.
    pub fn fault(&self, workspace: &Path, level: Sensitivity) -> Option<Fault> {
        self.try_out(workspace, level).err()
    }

    fn try_out(&self, workspace: &Path, level: Sensitivity) -> Result<Scratch, Fault> {
        let trial = |scratch: Scratch| {
            let line = self.line("true", workspace, level, scratch)?;
            let ran = Command::new("sh").arg("-c").arg(line).stdin(Stdio::null()).output().map_err(other)?;
            let complaint = String::from_utf8_lossy(&ran.stderr);
            ran.status.success().then_some(scratch).ok_or_else(|| Fault::of(complaint.trim(), Path::new("/proc")))
        };
        let first_that_works = || match trial(Scratch::Limited) {
            Err(Fault::Other(why)) if why.contains("--size") => trial(Scratch::Unlimited),
            outcome => outcome,
        };
        self.works[level as usize].get_or_try_init(first_that_works).copied()
    }

    fn line(&self, command: &str, workspace: &Path, level: Sensitivity, scratch: Scratch) -> Result<String, Fault> {
        if !cfg!(target_os = "linux") {
            return Err(Fault::NotLinux);
        }
        let program = |name: &'static str| quote(&which::which(name).map_err(|_| Fault::NoProgram(name))?);
        let bubblewrap =
            which::which(&self.bubblewrap).map_err(|_| Fault::NoBubblewrap(self.bubblewrap.display().to_string()))?;
        let settings = self.settings.get(&level).copied().unwrap_or_default();
        let tight = level >= Sensitivity::Sensitive;
        let limit =
            |own: Option<NonZeroU32>, loose: u32| own.map_or(if tight { loose / 2 } else { loose }, NonZeroU32::get);
        let bytes = u64::from(limit(settings.memory_mb, 1024)) << 20;
        let (cpus, seconds) = (cpu_list(limit(settings.cpus, 2))?, limit(settings.timeout_seconds, 60));

        let mut mounts = vec![Ok("--ro-bind / / --dev /dev --proc /proc".to_string())];
        let size = if matches!(scratch, Scratch::Limited) { format!("--size {bytes} ") } else { String::new() };
        let scratch = |folder: &Path| quote(folder).map(|folder| format!("{size}--tmpfs {folder}"));
        // With the network comes name resolution, which needs /run.
        let emptied = EMPTIED.iter().map(Path::new).filter(|folder| folder.is_dir() && (tight || *folder != "/run"));
        mounts.extend(emptied.chain([Path::new("/dev/shm")]).map(scratch));
        let bind = |how: &str, folder: &Path| quote(folder).map(|folder| format!("{how} {folder} {folder}"));
        mounts.extend(
            std::env::home_dir().filter(|home| home.parent().is_some()).map(|home| bind("--ro-bind-try", &home)),
        );
        let workspace = resolve("", workspace);
        let workspace_mount = bind(if level == Sensitivity::Critical { "--ro-bind" } else { "--bind" }, &workspace);
        // The host's credentials and our store. Either folder may lie in the other, and the inner is mounted last.
        let mut inner = [scratch(&self.state), workspace_mount];
        if self.state.starts_with(&workspace) {
            inner.reverse();
        }
        mounts.extend(inner);

        let (filter, filter_file) = match level {
            Sensitivity::Critical => (" --seccomp 9", format!(" 9<{}", quote(&self.filter_file()?)?)),
            _ => ("", String::new()),
        };
        Ok(format!(
            "{timeout} --foreground --verbose -s KILL {seconds} {prlimit} --data={bytes} {taskset} -c {cpus} {bwrap} --unshare-all{network} \
             {ALWAYS}{filter} {mounts} --remount-ro /dev -- {shell} -c {command}{filter_file}",
            timeout = program("timeout")?,
            prlimit = program("prlimit")?,
            taskset = program("taskset")?,
            bwrap = quote(&bubblewrap)?,
            network = if tight { "" } else { " --share-net" },
            mounts = mounts.into_iter().collect::<Result<Vec<_>, _>>()?.join(" "),
            shell = program("bash").or_else(|_| program("sh"))?,
            command = quote(command.as_ref())?,
        ))
    }

    fn filter_file(&self) -> Result<PathBuf, Fault> {
        let file = self.state.join("fogclaw/seccomp.bpf");
        #[cfg(target_os = "linux")]
        crate::fs::private_file::replace(&file, &seccomp::filter().map_err(other)?).map_err(other)?;
        Ok(file)
    }
}

/// Whether a command has the options that it is given here.
pub fn is_wrapped(command: &str) -> bool {
    command.contains(ALWAYS)
}

fn other(error: impl Display) -> Fault {
    Fault::Other(error.to_string())
}

fn quote(text: &Path) -> Result<String, Fault> {
    shlex::try_quote(&text.to_string_lossy()).map(String::from).map_err(|_| other("it holds a NUL character"))
}

/// The first of the CPUs that this process may use.
#[cfg(target_os = "linux")]
fn cpu_list(count: u32) -> Result<String, Fault> {
    use rustix::thread::{CpuSet, sched_getaffinity};
    let allowed = sched_getaffinity(None).map_err(other)?;
    let cpus = (0..CpuSet::MAX_CPU).filter(|&cpu| allowed.is_set(cpu));
    Ok(cpus.take(count as usize).map(|cpu| cpu.to_string()).collect::<Vec<_>>().join(","))
}

#[cfg(not(target_os = "linux"))]
fn cpu_list(_: u32) -> Result<String, Fault> {
    Err(Fault::NotLinux)
}
