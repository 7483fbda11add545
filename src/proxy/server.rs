//! Takes connections on loopback.

use std::{convert::Infallible, io, net::TcpListener, time::Duration};

use hyper::{Request, Response, body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use tokio::runtime::{Builder, Runtime};

use super::body::Outgoing;
use crate::{Error, Result};

/// Each connection keeps one as large as it has ever needed. A request's head must fit.
const BUFFER: usize = 64 << 10;

/// One with so many threads for work that waits.
pub fn runtime(threads: usize) -> Result<Runtime> {
    let built = Builder::new_multi_thread().worker_threads(1).max_blocking_threads(threads).enable_all().build();
    built.map_err(|error| Error::Argument(format!("cannot start its threads: {error}")))
}

/// Has `answer` take each request of the user's own programs, until the runtime ends.
pub fn serve<F>(
    runtime: &Runtime,
    listener: TcpListener,
    answer: impl Fn(Request<Incoming>) -> F + Clone + Send + 'static,
) -> io::Result<()>
where
    F: Future<Output = Response<Outgoing>> + Send + 'static,
{
    let _inside = runtime.enter();
    listener.set_nonblocking(true)?;
    let listener = tokio::net::TcpListener::from_std(listener)?;
    runtime.spawn(async move {
        loop {
            let Ok((stream, _)) = listener.accept().await else {
                // As when the process has no file descriptor left.
                tokio::time::sleep(Duration::from_millis(50)).await;
                continue;
            };
            #[cfg(target_os = "linux")]
            if super::peer::is_another_users(&stream) {
                continue;
            }
            let answer = answer.clone();
            let service = service_fn(move |request| {
                let response = answer(request);
                async { Ok::<_, Infallible>(response.await) }
            });
            if stream.set_nodelay(true).is_ok() {
                tokio::spawn(
                    http1::Builder::new().max_buf_size(BUFFER).serve_connection(TokioIo::new(stream), service),
                );
            }
        }
    });
    Ok(())
}
