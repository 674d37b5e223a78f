//! Scores labels against others that are trusted.
