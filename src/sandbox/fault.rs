//! Why the sandbox does not start, and what makes it start.

use std::{fs, path::Path};

/// The kinds of namespace that bubblewrap makes, as the kernel's limits name them.
const NAMESPACES: [&str; 7] = ["user", "mnt", "net", "pid", "ipc", "uts", "cgroup"];

/// Why a command cannot run in the sandbox.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("bubblewrap runs on Linux only, and the agent's own sandbox is off")]
    NotLinux,
    /// With the name or path by which it was looked for.
    #[error("{0} is not installed")]
    NoBubblewrap(String),
    /// One of the programs that set the limits, or the shell.
    #[error("{0} is not installed")]
    NoProgram(&'static str),
    #[error("this kernel has no user namespaces")]
    NoNamespaces,
    #[error("user namespaces are switched off: kernel.unprivileged_userns_clone is 0")]
    NamespacesOff,
    /// With the setting that is 0, or else the pattern of those that may be used up.
    #[error("the kernel allows no more namespaces, by its limit {0}")]
    NamespaceLimit(String),
    #[error("a seccomp filter, such as a container's, denies bubblewrap its namespaces")]
    Seccomp,
    #[error("a container hides parts of /proc, so bubblewrap cannot mount its own")]
    MaskedProc,
    #[error("AppArmor denies bubblewrap its user namespace, as Ubuntu does since 24.04")]
    AppArmorNamespace,
    #[error("a security profile, such as a container's for AppArmor, denies bubblewrap its mounts")]
    MountDenied,
    #[error("{0}")]
    Other(String),
}

impl Fault {
    /// Reads what bubblewrap printed. It has the same words for several causes, which the settings in `proc` tell apart.
    pub(super) fn of(complaint: &str, proc: &Path) -> Self {
        let says = |signs: &[&str]| signs.iter().any(|sign| complaint.contains(sign));
        let read = |file: &str| fs::read_to_string(proc.join(file)).unwrap_or_default();
        let is = |setting: &str, value: &str| read(&format!("sys/{}", setting.replace('.', "/"))).trim() == value;
        let is_filtered = || read("self/status").lines().any(|line| line.split_whitespace().eq(["Seccomp:", "2"]));
        let is_refused = says(&["No permissions to creat", "new namespace failed: Operation not permitted"]);

        if says(&["ENOSPC", "new namespace failed: No space left"]) {
            let limit = |kind: &str| format!("user.max_{kind}_namespaces");
            let at_zero = NAMESPACES.into_iter().map(limit).find(|limit| is(limit, "0"));
            Self::NamespaceLimit(at_zero.unwrap_or_else(|| limit("*")))
        } else if says(&["kernel does not support user namespaces"]) {
            Self::NoNamespaces
        } else if is_refused && is("kernel.unprivileged_userns_clone", "0") {
            Self::NamespacesOff
        } else if (is_refused || says(&["pivot_root: Operation not permitted"])) && is_filtered() {
            Self::Seccomp
        } else if says(&["uid map: Permission denied", "RTM_NEWADDR: Operation not permitted"])
            || (is_refused && is("kernel.apparmor_restrict_unprivileged_userns", "1"))
        {
            Self::AppArmorNamespace
        } else if says(&["Can't mount proc"]) && says(&["Operation not permitted"]) {
            Self::MaskedProc
        } else if says(&["make / slave: Permission denied"]) {
            Self::MountDenied
        } else {
            Self::Other(format!("bubblewrap does not work here ({complaint})"))
        }
    }

    /// What the user can do about it on this machine, if anything.
    pub fn fix(&self) -> Option<String> {
        let sysctl = |setting: &str| format!("Run `sudo sysctl -w {setting}`, and keep that setting in /etc/sysctl.d.");
        let docker = |option: &str| format!("Start the container with `--security-opt {option}=unconfined`.");
        Some(match self {
            Self::NotLinux | Self::Other(_) => return None,
            Self::NoBubblewrap(name) if name == "bwrap" => "Install the package bubblewrap.".into(),
            Self::NoBubblewrap(_) => "Correct `router.bubblewrap`, or remove it to use the bwrap on the PATH.".into(),
            Self::NoProgram("timeout") => "Install the package coreutils.".into(),
            Self::NoProgram("sh") => "Install the package bash.".into(),
            Self::NoProgram(_) => "Install the package util-linux.".into(),
            Self::NoNamespaces => "Use a kernel that is built with CONFIG_USER_NS.".into(),
            Self::NamespacesOff => sysctl("kernel.unprivileged_userns_clone=1"),
            Self::NamespaceLimit(limit) if limit.contains('*') => {
                "Raise the one that is used up: `sysctl user` lists them.".into()
            }
            Self::NamespaceLimit(limit) => sysctl(&format!("{limit}=15000")),
            Self::Seccomp => docker("seccomp") + " In a systemd unit, remove RestrictNamespaces.",
            Self::MaskedProc => docker("systempaths"),
            Self::MountDenied => docker("apparmor"),
            Self::AppArmorNamespace => {
                "Put `abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }` \
                                        in /etc/apparmor.d/bwrap, and run `sudo systemctl reload apparmor`."
                    .into()
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const REFUSED: &str = "bwrap: No permissions to create a new namespace, likely because the kernel does not allow \
                           non-privileged user namespaces.";
    const USED_UP: &str =
        "bwrap: Creating new namespace failed: nesting depth or /proc/sys/user/max_*_namespaces exceeded (ENOSPC)";

    fn fault(complaint: &str, (file, content): (&str, &str)) -> Fault {
        let proc = tempfile::tempdir().unwrap();
        fs::create_dir_all(proc.path().join(file).parent().unwrap()).unwrap();
        fs::write(proc.path().join(file), content).unwrap();
        Fault::of(complaint, proc.path())
    }

    #[test]
    fn the_kernels_settings_tell_apart_the_causes_that_bubblewrap_words_alike() {
        assert_eq!(fault(REFUSED, ("sys/kernel/unprivileged_userns_clone", "0\n")), Fault::NamespacesOff);
        assert_eq!(fault(REFUSED, ("self/status", "Name:\tnode\nSeccomp:\t2\n")), Fault::Seccomp);
        let restricted = ("sys/kernel/apparmor_restrict_unprivileged_userns", "1\n");
        assert_eq!(fault(REFUSED, restricted), Fault::AppArmorNamespace);
        let unknown = fault(REFUSED, ("self/status", "Seccomp:\t0\nSeccomp_filters:\t2\n"));
        assert!(unknown.to_string().contains(REFUSED) && unknown.fix().is_none());
    }

    #[test]
    fn the_fix_names_the_limit_that_is_zero() {
        let fix = |limit| fault(USED_UP, ("sys/user/max_net_namespaces", limit)).fix().unwrap();
        assert!(fix("0\n").contains("sysctl -w user.max_net_namespaces="));
        assert!(fix("10\n").contains("`sysctl user`"));
    }

    #[test]
    fn a_containers_refusals_name_the_option_that_lifts_them() {
        for (complaint, option) in [
            ("bwrap: Can't mount proc on /newroot/proc: Operation not permitted", "systempaths="),
            ("bwrap: Failed to make / slave: Permission denied", "apparmor="),
            ("bwrap: pivot_root: Operation not permitted", "seccomp="),
        ] {
            assert!(fault(complaint, ("self/status", "Seccomp:\t2\n")).fix().unwrap().contains(option), "{complaint}");
        }
    }
}
