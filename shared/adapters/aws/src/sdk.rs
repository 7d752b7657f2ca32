//! The SDK's configuration, and its errors in plain words.

use std::error::Error;
use std::time::Duration;

use aws_config::timeout::TimeoutConfig;
use aws_config::{BehaviorVersion, SdkConfig};
use aws_sdk_dynamodb::error::ProvideErrorMetadata;
use aws_smithy_http_client::proxy::ProxyConfig;
use aws_smithy_http_client::tls::Provider;
use aws_smithy_http_client::tls::rustls_provider::CryptoMode;
use aws_smithy_http_client::{Builder, Connector};
use farebox_platform::Fault;

const ATTEMPT_TIMEOUT: Duration = Duration::from_secs(8);
/// With all its retries. It is under a function's time-out, so that a call that hangs is reported.
const CALL_TIMEOUT: Duration = Duration::from_secs(20);

/// The usual region and credentials.
pub(crate) async fn config() -> SdkConfig {
    // The SDK's own client, but on ring: aws-lc takes longer to build, and gathers entropy during a cold start.
    let http = Builder::new().build_with_connector_fn(|settings, components| {
        let mut connector = Connector::builder().proxy_config(ProxyConfig::from_env());
        connector.set_connector_settings(settings.cloned());
        connector.set_sleep_impl(components.and_then(|components| components.sleep_impl()));
        connector.tls_provider(Provider::Rustls(CryptoMode::Ring)).build()
    });
    let timeouts = TimeoutConfig::builder().operation_attempt_timeout(ATTEMPT_TIMEOUT).operation_timeout(CALL_TIMEOUT);
    // Times are stored, so AWS is to refuse a machine whose clock is wrong, and the SDK is not to hide that.
    let defaults = aws_config::defaults(BehaviorVersion::latest()).disable_clock_skew_correction(true);
    defaults.http_client(http).timeout_config(timeouts.build()).load().await
}

/// Says what failed and why. The SDK's own rendering prints the whole response, which may hold stored records.
pub(crate) fn fault(doing: &str, error: &(impl ProvideErrorMetadata + Error + 'static)) -> Fault {
    Fault::new(match error.code() {
        Some(code) => format!("could not {doing}: {code}: {}", error.message().unwrap_or("AWS gave no reason")),
        None => format!("could not {doing}: {}", causes(error)),
    })
}

pub(crate) fn causes(error: &(dyn Error + 'static)) -> String {
    let chain = std::iter::successors(Some(error), |&error| error.source());
    chain.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}
