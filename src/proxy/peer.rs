//! Asks Linux whose program is at the other end of a loopback connection, as `sock_diag(7)` describes.

use std::net::SocketAddr;

use rustix::net::{AddressFamily, RecvFlags, SendFlags, SocketType, netlink, recv, send, socket};
use tokio::net::TcpStream;

const BY_FAMILY: u16 = 20;
const IS_REQUEST: u16 = 1;
const REQUEST_BYTES: u32 = 72;
/// Where the answer has the socket's owner.
const UID_AT: usize = 80;

/// `false` too where the kernel does not say. Root can read our memory anyway.
pub fn is_another_users(stream: &TcpStream) -> bool {
    owner_of(stream).is_some_and(|user| user != 0 && user != rustix::process::geteuid().as_raw())
}

fn owner_of(stream: &TcpStream) -> Option<u32> {
    let (SocketAddr::V4(theirs), SocketAddr::V4(ours)) = (stream.peer_addr().ok()?, stream.local_addr().ok()?) else {
        return None;
    };
    let (family, tcp) = (u8::try_from(libc::AF_INET).ok()?, u8::try_from(libc::IPPROTO_TCP).ok()?);
    let header =
        [&REQUEST_BYTES.to_ne_bytes()[..], &BY_FAMILY.to_ne_bytes(), &IS_REQUEST.to_ne_bytes(), &[0; 8]].concat();
    let (any_state, any_interface, any_cookie) = ([0xFF; 4], [0; 4], [0xFF; 8]);
    let ports = [theirs.port().to_be_bytes(), ours.port().to_be_bytes()].concat();
    let addresses = [&theirs.ip().octets()[..], &[0; 12], &ours.ip().octets(), &[0; 12]].concat();
    let request =
        [&header[..], &[family, tcp, 0, 0], &any_state, &ports, &addresses, &any_interface, &any_cookie].concat();

    let kernel = socket(AddressFamily::NETLINK, SocketType::DGRAM, Some(netlink::SOCK_DIAG)).ok()?;
    send(&kernel, &request, SendFlags::empty()).ok()?;
    let mut answer = [0; 512];
    let (length, _) = recv(&kernel, &mut answer, RecvFlags::DONTWAIT).ok()?;
    let user = answer[..length].get(UID_AT..)?.first_chunk().filter(|_| answer[4..6] == BY_FAMILY.to_ne_bytes())?;
    Some(u32::from_ne_bytes(*user))
}

#[cfg(test)]
mod tests {
    use tokio::net::{TcpListener, TcpStream};

    #[tokio::test]
    async fn the_kernel_names_the_user_who_connected() {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let _client = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
        let (stream, _) = listener.accept().await.unwrap();
        assert_eq!(super::owner_of(&stream), Some(rustix::process::geteuid().as_raw()));
    }
}
