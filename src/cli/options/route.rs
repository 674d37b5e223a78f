//! Decides which LLM to ask, and which configured keys may go there.

use anyhow::Result;

use crate::cli::options::llm_flags::{Api, LlmFlags, named};
use crate::cli::options::settings::Settings;
use crate::cli::output::terminal;
use crate::cli::wrong_usage;
use crate::llm::{Route, endpoint::EndpointSettings};

/// Where requests go: a base URL, or else the provider that a model names.
fn address(base_url: Option<&str>, model: Option<&str>) -> Option<String> {
    base_url
        .or(model.and_then(|model| model.split('/').next()))
        .map(str::to_owned)
}

/// Whether the configured model was already chosen in the scope where `name` was set. If not, a
/// repository has chosen its own model, and a broader setting must not send its commits elsewhere.
fn goes_with_model(settings: &Settings, name: &str) -> Result<bool> {
    Ok(settings.as_of(name).text("model")? == settings.text("model")?)
}

impl LlmFlags {
    /// `None` unless the user has named a model or a command.
    pub fn route(&self, settings: &Settings) -> Result<Option<Route>> {
        let has_flag = self.model.is_some() || self.command.is_some() || self.base_url.is_some();
        if self.offline || (!has_flag && settings.switch("offline", false)?) {
            return Ok(None);
        }
        if let Some(line) = self.command.clone() {
            return Ok(Some(Route::Command {
                line,
                name: self.model.clone(),
            }));
        }
        let model = settings.chosen("model", self.model.clone())?;
        if !has_flag
            && let Some(line) = settings.text("command")?
            && goes_with_model(settings, "command")?
        {
            // A model from a broader scope is another LLM, and must not name this one's answers.
            let is_its_name = settings.as_of("model").text("command")?.is_some();
            return Ok(Some(Route::Command {
                line,
                name: model.filter(|_| is_its_name),
            }));
        }
        let base_url = settings
            .chosen("base-url", self.base_url.clone())?
            .filter(|url| !url.is_empty());
        let Some(model) = model else {
            return if base_url.is_some() {
                wrong_usage("a base URL needs --model NAME too")
            } else {
                Ok(None)
            };
        };
        let is_local = model.starts_with("ollama/") || model.starts_with("llm/");
        let is_redirected = self.base_url.is_some()
            || (self.model.is_none() && goes_with_model(settings, "base-url")?);
        let base_url = base_url.filter(|_| !is_local || is_redirected);
        Ok(Some(
            match model.strip_prefix("llm/").filter(|_| base_url.is_none()) {
                Some(name) => Route::LlmProgram {
                    model: name.to_owned(),
                },
                None => Route::Http(self.endpoint(settings, model, base_url)?),
            },
        ))
    }

    fn endpoint(
        &self,
        settings: &Settings,
        model: String,
        base_url: Option<String>,
    ) -> Result<EndpointSettings> {
        if self.api.is_some() && base_url.is_none() {
            return wrong_usage("--api goes with --base-url");
        }
        // A configured key belongs to the address that was configured with it, and follows no other.
        let inherits = |name: &str, has_flag: bool| {
            if has_flag || settings.list(name)?.is_empty() {
                return Ok(false);
            }
            let then = settings.as_of(name);
            let belongs = address(
                then.text("base-url")?.as_deref(),
                then.text("model")?.as_deref(),
            ) == address(base_url.as_deref(), Some(&model));
            if !belongs {
                terminal::note(&format!(
                    "Ignoring label-commits.{name}, which was not configured together with this model or base URL."
                ));
            }
            anyhow::Ok(belongs)
        };
        let header = |text: &str| match text.split_once('=') {
            Some((name, variable)) => Ok((name.trim().to_owned(), variable.trim().to_owned())),
            None => wrong_usage(
                "a header is given as NAME=VAR, where VAR is the environment variable that holds its value",
            ),
        };
        let headers = if inherits("header", !self.header.is_empty())? {
            settings.nearest_list("header")?
        } else {
            self.header.iter().map(String::as_str).collect()
        };
        let api = if inherits("api", self.api.is_some())? {
            Some(named(settings, "api", None)?)
        } else {
            self.api
        };
        Ok(EndpointSettings {
            anthropic_api: api == Some(Api::Anthropic),
            key_variable: if inherits("api-key-env", self.api_key_env.is_some())? {
                settings.text("api-key-env")?
            } else {
                self.api_key_env.clone()
            },
            headers: headers.into_iter().map(header).collect::<Result<_>>()?,
            allow_http: self.allow_http
                || (inherits("allow-http", false)? && settings.switch("allow-http", false)?),
            model,
            base_url,
        })
    }
}
