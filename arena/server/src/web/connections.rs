//! Accepts connections, and keeps slow or numerous ones from shutting others out.

use std::collections::HashMap;
use std::net::{IpAddr, TcpListener};
use std::time::Duration;

use anyhow::Result;
use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tetris_common::Host;
use tokio::task::JoinHandle;
use tokio::time::timeout;

/// A process may usually open 1,024 files, and an upload needs one besides its connection.
const MAX_CONNECTIONS: usize = 400;
/// This is also how long an idle connection is kept.
const HEADER_TIME: Duration = Duration::from_secs(10);
/// After this long a connection takes no new request, and after as long again it is closed.
const CONNECTION_TIME: Duration = Duration::from_secs(5 * 60);
const BUFFER_BYTES: usize = 64 << 10;

pub async fn accept(listener: TcpListener, router: Router, host: &dyn Host) -> Result<()> {
    listener.set_nonblocking(true)?;
    let (listener, mut open) =
        (tokio::net::TcpListener::from_std(listener)?, Vec::<(IpAddr, JoinHandle<()>)>::new());
    while !host.is_cancelled() {
        let pause = Duration::from_millis(100);
        let Ok(accepted) = timeout(pause, listener.accept()).await else { continue };
        let Ok((stream, peer)) = accepted else {
            tokio::time::sleep(pause).await;
            continue;
        };
        open.retain(|(_, task)| !task.is_finished());
        if open.len() >= MAX_CONNECTIONS {
            open.remove(oldest_of_busiest(open.iter().map(|(address, _)| *address))).1.abort();
        }
        let _ = stream.set_nodelay(true);
        let mut builder = http1::Builder::new();
        builder
            .timer(TokioTimer::new())
            .header_read_timeout(HEADER_TIME)
            .max_buf_size(BUFFER_BYTES);
        let connection = builder
            .serve_connection(TokioIo::new(stream), TowerToHyperService::new(router.clone()));
        let serve = async move {
            let mut connection = std::pin::pin!(connection);
            if timeout(CONNECTION_TIME, connection.as_mut()).await.is_err() {
                connection.as_mut().graceful_shutdown();
                let _ = timeout(CONNECTION_TIME, connection).await;
            }
        };
        open.push((peer.ip(), tokio::spawn(serve)));
    }
    Ok(())
}

/// The index of the first connection from the address that has the most.
fn oldest_of_busiest(addresses: impl Iterator<Item = IpAddr>) -> usize {
    let mut counts = HashMap::new();
    for (index, address) in addresses.enumerate() {
        counts.entry(address).or_insert((0, index)).0 += 1;
    }
    counts.into_values().max().map_or(0, |(_, first)| first)
}
