//! The system-call filter of the `critical` level.

use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

/// No sockets of any kind, no looking into other processes, no new namespaces or mounts, and none of the kernel's
/// larger surfaces.
const DENIED: [libc::c_long; 23] = [
    libc::SYS_socket,
    libc::SYS_ptrace,
    libc::SYS_process_vm_readv,
    libc::SYS_process_vm_writev,
    libc::SYS_unshare,
    libc::SYS_setns,
    libc::SYS_mount,
    libc::SYS_umount2,
    libc::SYS_pivot_root,
    libc::SYS_chroot,
    libc::SYS_open_by_handle_at,
    libc::SYS_bpf,
    libc::SYS_io_uring_setup,
    libc::SYS_perf_event_open,
    libc::SYS_userfaultfd,
    libc::SYS_keyctl,
    libc::SYS_add_key,
    libc::SYS_request_key,
    libc::SYS_init_module,
    libc::SYS_finit_module,
    libc::SYS_delete_module,
    libc::SYS_kexec_load,
    libc::SYS_sched_setaffinity,
];

/// As bubblewrap reads it.
pub fn filter() -> Result<Vec<u8>, String> {
    let compile = || {
        let rules = DENIED.into_iter().map(|call| (call, Vec::new())).collect();
        let deny = SeccompAction::Errno(libc::EPERM.unsigned_abs());
        BpfProgram::try_from(SeccompFilter::new(rules, SeccompAction::Allow, deny, std::env::consts::ARCH.try_into()?)?)
    };
    let program = compile().map_err(|error| format!("there is no system-call filter for this machine ({error})"))?;
    Ok(program
        .iter()
        .flat_map(|op| [&op.code.to_ne_bytes()[..], &[op.jt, op.jf], &op.k.to_ne_bytes()].concat())
        .collect())
}
