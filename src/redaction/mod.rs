//! Replaces secrets and e-mail addresses in text that is about to be sent.
