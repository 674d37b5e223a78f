//! The HTTP agent: a deadline, no redirects, the system's certificates and the usual proxy variables.

use std::time::Duration;

use anyhow::{Context, Result};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Proxy};

use super::endpoint::{Endpoint, variable};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const KEPT_CONNECTIONS: usize = 64;

pub fn agent(endpoint: &Endpoint, timeout: Duration) -> Result<Agent> {
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier);
    let config = Agent::config_builder()
        .user_agent(concat!("git-label-commits/", env!("CARGO_PKG_VERSION")))
        .http_status_as_error(false)
        .max_redirects(0)
        // A deadline on the whole request: some services send blanks to keep a dead one alive.
        .timeout_global(Some(timeout))
        .timeout_connect(Some(CONNECT_TIMEOUT))
        .max_idle_connections(KEPT_CONNECTIONS)
        .max_idle_connections_per_host(KEPT_CONNECTIONS)
        .proxy(proxy(endpoint)?)
        .tls_config(tls.build());
    Ok(config.build().into())
}

/// ureq would take any proxy variable for any scheme. A model on this machine needs none.
fn proxy(endpoint: &Endpoint) -> Result<Option<Proxy>> {
    let uri = endpoint.url.as_str().parse()?;
    if endpoint.is_loopback() || Proxy::try_from_env().is_some_and(|proxy| proxy.is_no_proxy(&uri))
    {
        return Ok(None);
    }
    let own = format!("{}_proxy", endpoint.url.scheme());
    let names = [
        own.clone(),
        own.to_uppercase(),
        "all_proxy".to_owned(),
        "ALL_PROXY".to_owned(),
    ];
    let Some((name, value)) = names.iter().find_map(|name| Some((name, variable(name)?))) else {
        return Ok(None);
    };
    Proxy::new(&value)
        .ok()
        .map(Some)
        .with_context(|| format!("{name} is not a proxy's address"))
}
