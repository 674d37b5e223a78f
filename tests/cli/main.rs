//! Drives the real binary, on real temporary repositories and servers on loopback.
#![cfg(unix)]

mod browser;
mod commands;
mod corrections;
mod exchange;
mod keys;
mod kills;
mod labelling;
mod limits;
mod notes;
mod policies;
mod providers;
mod reports;
mod repositories;
mod selection;
mod services;
mod several;
mod sheets;
mod shells;
mod snapshots;
mod stores;
mod support;
mod tasks;
mod terminal;
mod text;
