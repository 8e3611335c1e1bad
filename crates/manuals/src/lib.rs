//! judge-io cannot include its own README, since `ninebit init` copies its sources without that.
#![cfg(doctest)]

#[doc = include_str!("../../../README.md")]
mod root {}

#[doc = include_str!("../../judge-io/README.md")]
mod judge_io {}
