//! A competitor's workspace, as the `ninebit` command sees it: which problems it holds, which one is
//! meant, and how new ones are made. This crate never builds, runs or bundles a solution.
//!
//! The [`project`] options open a workspace. Its [`catalog`] has an [`entry`] for each binary, and
//! opens one as a [`problem`]. That has [`settings`], [`samples`], and one of the [`judges`] that the
//! workspace's [`config`] knows. [`making`] adds new problems, for which it edits a [`manifest`] and
//! writes [`files`]. All messages go through [`terminal`].
#![forbid(unsafe_code)]

pub mod catalog;
pub mod config;
mod contest;
pub mod entry;
pub mod files;
pub mod judges;
pub mod making;
pub mod manifest;
pub mod problem;
pub mod project;
pub mod samples;
pub mod settings;
pub mod terminal;
