//! Percentiles of any number of timings, in bounded memory.

use serde::Serialize;
use std::collections::BTreeMap;

/// Nearest-rank percentiles, to four significant digits.
#[derive(Debug, Default, Serialize)]
pub struct Spread {
    pub count: usize,
    pub p50: Option<u32>,
    pub p95: Option<u32>,
    pub max: Option<u32>,
}

#[derive(Default)]
pub(super) struct Histogram {
    counts: BTreeMap<u32, usize>,
    max: Option<u32>,
}

impl Histogram {
    pub fn add(&mut self, value: u64) {
        let value = u32::try_from(value).unwrap_or(u32::MAX);
        let step = 10u32.pow(value.max(1).ilog10().saturating_sub(3));
        *self.counts.entry(value - value % step).or_default() += 1;
        self.max = self.max.max(Some(value));
    }

    pub fn spread(&self) -> Spread {
        let count: usize = self.counts.values().sum();
        let rank = |percent: usize| {
            let mut seen = 0;
            self.counts.iter().find_map(|(value, times)| {
                seen += times;
                (seen * 100 >= count * percent).then_some(*value)
            })
        };
        Spread {
            count,
            p50: rank(50),
            p95: rank(95),
            max: self.max,
        }
    }
}

#[test]
fn a_million_timings_take_few_buckets_and_keep_four_digits() {
    let mut histogram = Histogram::default();
    (124..1_000_124).for_each(|value| histogram.add(value));
    let Spread { p50, p95, max, .. } = histogram.spread();
    assert_eq!([p50, p95, max], [500_100, 950_100, 1_000_123].map(Some));
    assert!(histogram.counts.len() < 30_000);
}
