//! All that needs the `webrtc` feature.

use super::{ListenArgs, MachineArgs};
use retick_live::room::Transport;
#[cfg(feature = "webrtc")]
use retick_live::webrtc::{IceServers, Signalling, Socket};
use std::net::SocketAddr;

#[cfg(not(feature = "webrtc"))]
const LACKING: &str = "this build of retick has no WebRTC: build it with `--features webrtc`";

/// Starts a signalling server, which runs until it is dropped.
#[cfg(feature = "webrtc")]
pub fn listen(args: &ListenArgs) -> anyhow::Result<(Signalling, SocketAddr)> {
    let server = Signalling::start((args.listen, args.port).into())
        .map_err(|error| anyhow::anyhow!("{error}; choose another with --port or --listen"))?;
    let address = server.address();
    Ok((server, address))
}

#[cfg(feature = "webrtc")]
pub fn connect(url: &str, args: &MachineArgs) -> anyhow::Result<Box<dyn Transport>> {
    let has_turn = args.ice.iter().any(|url| url.starts_with("turn"));
    anyhow::ensure!(!has_turn || args.ice_login.is_some(), "a TURN server needs --ice-login");
    let ice = IceServers { urls: args.ice.clone(), login: args.ice_login.clone() };
    Ok(Box::new(Socket::connect(url, &ice)?))
}

#[cfg(not(feature = "webrtc"))]
pub fn listen(_: &ListenArgs) -> anyhow::Result<((), SocketAddr)> {
    anyhow::bail!(LACKING)
}

#[cfg(not(feature = "webrtc"))]
pub fn connect(_: &str, _: &MachineArgs) -> anyhow::Result<Box<dyn Transport>> {
    anyhow::bail!(LACKING)
}
