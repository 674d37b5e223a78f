//! The flags that choose a policy.

use anyhow::Result;
use clap::{Args, ValueEnum};

use super::settings::{Settings, help_with_default};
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
    #[arg(long, value_name = "SHARE", help = help_with_default(
        "agreement",
        "Promise that this share of the labels are the LLM's",
    ))]
    agreement: Option<Fraction>,
    #[arg(long, value_name = "SHARE", help = help_with_default(
        "recall",
        "Promise to find this share of the rarer of two labels, or the first of more; 0 for none",
    ))]
    recall: Option<Fraction>,
    #[arg(long, value_name = "SHARE", hide_short_help = true, help = help_with_default(
        "confidence",
        "How sure the promise is",
    ))]
    confidence: Option<Fraction>,
    #[arg(long, hide_short_help = true, help = help_with_default(
        "policy",
        "audit earns a promise; threshold is cheaper for a few commits",
    ))]
    policy: Option<PolicyName>,
    #[arg(long, value_name = "SHARE", hide_short_help = true, help = help_with_default(
        "threshold",
        "With --policy threshold, trust the classifier above this probability",
    ))]
    threshold: Option<Fraction>,
    #[arg(long, value_name = "SHARE", hide_short_help = true, help = help_with_default(
        "explore",
        "With --policy threshold, ask about this share anyway",
    ))]
    explore: Option<Fraction>,
}

impl PolicyFlags {
    pub fn policy(&self, settings: &Settings) -> Result<Policy> {
        match settings.variant("policy", self.policy)? {
            PolicyName::Audit => self.promise(settings).map(Policy::Audit),
            PolicyName::Threshold => self.threshold(settings).map(Policy::Threshold),
        }
    }

    fn promise(&self, settings: &Settings) -> Result<Promise> {
        if self.threshold.is_some() || self.explore.is_some() {
            return wrong_usage("--threshold and --explore need --policy threshold");
        }
        let agreement = settings.value("agreement", self.agreement)?;
        let confidence = settings.value("confidence", self.confidence)?;
        Ok(Promise {
            recall: Some(settings.value("recall", self.recall)?),
            is_recall_chosen: settings.chosen("recall", self.recall)?.is_some(),
            ..Promise::new(agreement, confidence)
        })
    }

    fn threshold(&self, settings: &Settings) -> Result<Threshold> {
        if self.agreement.is_some() || self.recall.is_some() || self.confidence.is_some() {
            return wrong_usage(
                "the threshold policy promises nothing; --agreement, --recall and --confidence need --policy audit",
            );
        }
        Ok(Threshold {
            probability: settings.value("threshold", self.threshold)?,
            explore: settings.value("explore", self.explore)?,
        })
    }
}
