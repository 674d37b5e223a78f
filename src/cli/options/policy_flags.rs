//! The flags that choose a policy.

use anyhow::Result;
use clap::{Args, ValueEnum};

use super::llm_flags::named;
use super::settings::Settings;
use crate::cascade::{Policy, Promise, Threshold};
use crate::cli::wrong_usage;
use crate::fraction::Fraction;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum PolicyName {
    Audit,
    Threshold,
}

#[derive(Args)]
#[command(next_help_heading = "Policy")]
pub struct PolicyFlags {
    /// Promise that this share of the labels are the LLM's [default: 0.97]
    #[arg(long, value_name = "SHARE")]
    agreement: Option<Fraction>,
    /// How sure the promise is [default: 0.95]
    #[arg(long, value_name = "SHARE", hide_short_help = true)]
    confidence: Option<Fraction>,
    /// audit earns a promise; threshold is cheaper for a few commits [default: audit]
    #[arg(long, hide_short_help = true)]
    policy: Option<PolicyName>,
    /// With --policy threshold, trust the classifier above this probability [default: 0.92]
    #[arg(long, value_name = "SHARE", hide_short_help = true)]
    threshold: Option<Fraction>,
    /// With --policy threshold, ask about this share anyway [default: 0.05]
    #[arg(long, value_name = "SHARE", hide_short_help = true)]
    explore: Option<Fraction>,
}

impl PolicyFlags {
    pub fn policy(&self, settings: &Settings) -> Result<Policy> {
        match named(settings, "policy", self.policy)? {
            PolicyName::Audit if self.threshold.is_some() || self.explore.is_some() => {
                wrong_usage("--threshold and --explore need --policy threshold")
            }
            PolicyName::Threshold if self.agreement.is_some() || self.confidence.is_some() => {
                wrong_usage(
                    "the threshold policy promises nothing; --agreement and --confidence need --policy audit",
                )
            }
            PolicyName::Audit => {
                let (agreement, confidence) = (
                    settings.value("agreement", self.agreement)?,
                    settings.value("confidence", self.confidence)?,
                );
                Ok(Policy::Audit(Promise::new(agreement, confidence)))
            }
            PolicyName::Threshold => {
                let (probability, explore) = (
                    settings.value("threshold", self.threshold)?,
                    settings.value("explore", self.explore)?,
                );
                Ok(Policy::Threshold(Threshold {
                    probability,
                    explore,
                }))
            }
        }
    }
}
