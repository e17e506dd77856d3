//! Gauges that are worked out at each scrape, for as long as a leading hub offers them.

use std::fmt;
use std::sync::{Arc, Weak};

use leeway_engine::summary::gauges::Sample;
use parking_lot::Mutex;
use prometheus_client::collector::Collector;
use prometheus_client::encoding::DescriptorEncoder;
use prometheus_client::metrics::MetricType;

type Source = dyn Fn() -> Vec<Sample> + Send + Sync;

static SOURCE: Mutex<Option<Weak<Source>>> = Mutex::new(None);

/// Dropping it withdraws the gauges, as happens to all of a hub's work when it loses the lease.
#[must_use]
pub struct Published {
    _source: Arc<Source>,
}

pub fn publish(source: impl Fn() -> Vec<Sample> + Send + Sync + 'static) -> Published {
    let source: Arc<Source> = Arc::new(source);
    *SOURCE.lock() = Some(Arc::downgrade(&source));
    Published { _source: source }
}

#[derive(Debug)]
pub struct FleetCollector;

impl Collector for FleetCollector {
    fn encode(&self, mut encoder: DescriptorEncoder) -> fmt::Result {
        let Some(source) = SOURCE.lock().as_ref().and_then(Weak::upgrade) else { return Ok(()) };
        for samples in source().chunk_by(|left, right| left.gauge == right.gauge) {
            let gauge = samples[0].gauge;
            let mut family = encoder.encode_descriptor(gauge.name, gauge.help, None, MetricType::Gauge)?;
            for Sample { labels, value, .. } in samples {
                match labels.is_empty() {
                    true => family.encode_gauge(value)?,
                    false => family.encode_family(labels)?.encode_gauge(value)?,
                }
            }
        }
        Ok(())
    }
}
