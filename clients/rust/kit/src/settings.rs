use std::time::Duration;

use tonic::metadata::AsciiMetadataValue;
use tonic::transport::{Certificate, ClientTlsConfig, Endpoint};

const KEEPALIVE: Duration = Duration::from_secs(20);

/// Where the referee is, and who this bot is.
pub struct Settings {
    pub address: String,
    pub endpoint: Endpoint,
    pub authorization: AsciiMetadataValue,
    pub practice: String,
}

impl Settings {
    pub fn from_env() -> Result<Self, String> {
        let address = env("BRISCA_ADDRESS");
        let tls = tls()?;
        let mut endpoint = endpoint(&address, tls.is_some())
            .ok_or("set BRISCA_ADDRESS to the referee's HOST:PORT, or let `brisca run` start this bot")?
            .connect_timeout(KEEPALIVE)
            .http2_keep_alive_interval(KEEPALIVE)
            .keep_alive_timeout(KEEPALIVE);
        if let Some(tls) = tls {
            endpoint = endpoint
                .tls_config(tls.timeout(KEEPALIVE))
                .map_err(|error| format!("cannot use TLS, check BRISCA_CA and BRISCA_ADDRESS: {error:?}"))?;
        }
        let authorization = Some(env("BRISCA_TOKEN"))
            .filter(|token| !token.is_empty() && token.is_ascii())
            .and_then(|token| format!("Bearer {token}").parse().ok())
            .ok_or("set BRISCA_TOKEN to the token that the organiser gave you")?;
        Ok(Self {
            address,
            endpoint,
            authorization,
            practice: env("BRISCA_PRACTICE"),
        })
    }
}

fn env(name: &str) -> String {
    std::env::var(name).unwrap_or_default().trim().to_owned()
}

fn endpoint(address: &str, tls: bool) -> Option<Endpoint> {
    if address.starts_with("unix:") {
        return Endpoint::from_shared(address.to_owned()).ok();
    }
    let scheme = if tls { "https" } else { "http" };
    let endpoint = Endpoint::from_shared(format!("{scheme}://{address}")).ok()?;
    endpoint.uri().port().is_some().then_some(endpoint)
}

fn tls() -> Result<Option<ClientTlsConfig>, String> {
    let ca = env("BRISCA_CA");
    if ca.is_empty() {
        return match env("BRISCA_TLS").to_lowercase().as_str() {
            "1" | "true" | "yes" | "on" => Ok(Some(ClientTlsConfig::new().with_native_roots())),
            "" | "0" | "false" | "no" | "off" => Ok(None),
            _ => Err("BRISCA_TLS must be 1 or 0".to_owned()),
        };
    }
    let pem = std::fs::read_to_string(&ca)
        .ok()
        .filter(|text| text.contains("BEGIN CERTIFICATE"))
        .ok_or_else(|| format!("BRISCA_CA must name a PEM certificate file: {ca}"))?;
    Ok(Some(
        ClientTlsConfig::new().ca_certificate(Certificate::from_pem(pem)),
    ))
}
